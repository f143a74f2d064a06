#include "tests/unit/config_fixture.hpp"

namespace fleetgate::testing {
namespace {

TEST_CASE_FIXTURE(config_fixture,
                  "a file may have a byte order mark, CRLF, comments and trailing commas") {
  const auto file = read("a.json", "\xEF\xBB\xBF// mine\r\n{\"mcpServers\": {/* one */\r\n"
                                   "\"a\": {\"command\": \"x\", \"args\": [\"//y\",],},},}// end");
  CHECK(only(file) == json(R"({"command": "x", "args": ["//y"]})"));
  CHECK(file.source == at("a.json"));
}

TEST_CASE_FIXTURE(config_fixture, "TOML is told by its content, whatever the file is called") {
  CHECK(only(read("backup", "\xEF\xBB\xBF# mine\r\n[mcp_servers.a]\r\ncommand = 'x'\r\n")) ==
        json(R"({"command": "x"})"));
}

TEST_CASE_FIXTURE(config_fixture, "numbers and booleans reach a server as they were written") {
  CHECK(imported(R"({"command": "x", "args": [8080], "env": {"A": 3.10, "B": true, "C": null,
                     "D": 123456789012345678901234567890, "E": -1e3}})") ==
        json(R"({"command": "x", "args": ["8080"], "env": {"A": "3.10", "B": "true",
                 "D": "123456789012345678901234567890", "E": "-1e3"}})"));
}

TEST_CASE_FIXTURE(config_fixture,
                  "a syntax error names file, line and column, and quotes nothing") {
  const auto in_json = refusal("a.json", "{\n  \"é\": hunter2\n}");
  CHECK(in_json.starts_with(at("a.json") + ":2:8: "));
  CHECK_FALSE(holds(in_json, "hunter"));
  CHECK(refusal("a.json", "{\"mcpServers\": {}\n").starts_with(at("a.json") + ":2:1: "));
  CHECK(refusal("a.json", "{\"mcpServers\": {}}\n }").starts_with(at("a.json") + ":2:2: "));
  for (const std::string value : {"tr0ub4dor", "hunter2", "99999999999999999999", "1.5e99999"}) {
    const auto in_toml = refusal("a.toml", "[mcp_servers.a]\ntoken = " + value + "\n");
    CHECK(in_toml.starts_with(at("a.toml") + ":2:"));
    CHECK_FALSE(holds(in_toml.substr(at("a.toml").size()), value.substr(0, 3)));
  }
}

TEST_CASE_FIXTURE(config_fixture, "a file that cannot be read is refused with the reason") {
  CHECK(holds(refusal("a.json", std::string_view{"\xFF\xFE{\0}\0", 6}), "save it as UTF-8"));
  const auto missing = read_client_config("none.json", surroundings());
  REQUIRE(missing.has_error());
  CHECK(missing.error().message == at("here/none.json") + ": No such file or directory");
  const auto folder = read_client_config(at("home"), surroundings());
  REQUIRE(folder.has_error());
  CHECK(holds(folder.error().message, "Is a directory"));
}

TEST_CASE_FIXTURE(config_fixture, "a file without a servers key says what was expected") {
  for (const auto* text : {"", "[]", "{}", R"({"mcpservers": {"a": {"command": "x"}}})"})
    CHECK(holds(refusal("a.json", text), R"(expected the key "mcpServers")"));
  CHECK(holds(refusal("a.json", R"({"mcpServers": []})"), "must be an object"));
  CHECK(read("a.json", R"({"mcpServers": {}})").entries.empty());
}

TEST_CASE_FIXTURE(config_fixture, "a repeated key is never lost silently") {
  const auto file = read("a.json", R"({"theme": 1, "theme": 2, "mcpServers": {
      "a": {"command": "x"}, "b": {"command": "y"}, "\u0061": {"command": "z"}}})");
  REQUIRE(file.entries.size() == 1);
  CHECK(file.entries[0].name == "b");
  REQUIRE(file.skipped.size() == 1);
  CHECK(holds(file.skipped[0].cause, "two servers of this name"));
  CHECK(holds(cause(R"({"command": "x", "env": {"A": "1", "A": "2"}})"), R"("A" appears twice)"));
  CHECK(holds(refusal("a.json", R"({"mcpServers": {}, "mcpServers": {}})"), "appears twice"));
}

TEST_CASE_FIXTURE(config_fixture, "a bad entry is named with its cause and the rest are imported") {
  const auto file = read("a.json", R"({"mcpServers": {
      "bad": {"command": "x", "args": "--token hunter2"}, "good": {"command": "y"}}})");
  REQUIRE(file.entries.size() == 1);
  REQUIRE(file.skipped.size() == 1);
  CHECK(file.skipped[0].name == "bad");
  CHECK(file.skipped[0].cause == R"("args" must be a list of strings)");
  CHECK(holds(cause("7"), "must be an object"));
  CHECK(holds(cause(R"({"url": "ftp://example.org"})"), "http://"));
  CHECK(holds(cause(R"({"command": "x", "disabled": "true"})"), "true or false"));
}

TEST_CASE_FIXTURE(config_fixture,
                  "keys without effect are reported, unless they concern only the client") {
  const auto file = read("a.json", R"({"mcpServers": {"a": {
      "command": "x", "sandbox": true, "arg": ["y"], "timeout": 60, "autoApprove": ["z"],
      "_note": "mine", "headers": {}}}})");
  CHECK(only(file) == json(R"({"command": "x"})"));
  REQUIRE(file.notices.size() == 3);
  CHECK(file.notices[0].starts_with(R"(a: "sandbox" is ignored: this version)"));
  CHECK(file.notices[1].starts_with(R"(a: "arg" is ignored: it is not a known key)"));
  CHECK(holds(file.notices[2], "timeout_s"));
}

TEST_CASE_FIXTURE(config_fixture, "an invisible character in a header is pointed out") {
  const auto file = read_one(R"({"url": "https://example.org", "headers": {"Key": "a\u00a0b"}})");
  REQUIRE(file.notices.size() == 1);
  CHECK(holds(file.notices[0], R"("Key" holds a character that is not ASCII)"));
}

TEST_CASE_FIXTURE(config_fixture, "an entry that is Fleetgate itself is skipped") {
  for (const auto* entry :
       {R"({"command": "/opt/bin/fleetgate", "args": ["--data-dir", "/d", "stdio"]})",
        R"({"command": "fleetgate stdio"})",
        R"({"url": "http://localhost:7337/mcp", "headers": {"Authorization": "${UNSET}"}})",
        R"({"serverUrl": "http://[::1]:7337/mcp/"})",
        R"({"command": "npx", "args": ["mcp-remote@latest", "http://127.0.0.1:7337/mcp"]})"}) {
    const auto file = read_one(entry);
    REQUIRE_MESSAGE(file.skipped.size() == 1, entry);
    CHECK(file.skipped[0].reason == skip_reason::fleetgate_itself);
  }
  for (const auto* entry :
       {R"({"url": "http://localhost:7338/mcp"})", R"({"url": "http://example.org:7337/mcp"})",
        R"({"command": "other", "args": ["stdio"]})"})
    CHECK(read_one(entry).entries.size() == 1);
}

TEST_CASE_FIXTURE(config_fixture,
                  "a project's servers belong to its workspace, unless they are made global") {
  for (const std::string name :
       {".mcp.json", ".cursor/mcp.json", ".vscode/mcp.json", ".vscode/settings.json",
        ".gemini/settings.json", ".codex/config.toml", ".zed/settings.json"}) {
    for (const bool global : {false, true}) {
      surroundings().global = global;
      const auto file = read_one(R"({"command": "x"})", "project/" + name);
      REQUIRE(file.entries.size() == 1);
      CHECK(file.entries[0].workspace == (global ? "" : at("project")));
      CHECK(file.entries[0].context.directory == at("project"));
    }
  }
}

TEST_CASE_FIXTURE(config_fixture,
                  "a user's own config is offered everywhere, also through a link") {
  write("dotfiles/.cursor/mcp.json");
  std::filesystem::create_directory_symlink(at("dotfiles/.cursor"), at("home/.cursor"));
  set("CODEX_HOME", at("elsewhere/.codex"));
  for (const auto* path : {"home/.cursor/mcp.json", "elsewhere/.codex/config.toml", "a/mcp.json"}) {
    const auto file = read_one(R"({"command": "x"})", path);
    REQUIRE(file.entries.size() == 1);
    CHECK(file.entries[0].workspace.empty());
    CHECK(file.entries[0].context.directory == at("here"));
  }
}

TEST_CASE_FIXTURE(config_fixture, "only allow-listed variables are recorded") {
  for (const auto* name : {"PATH", "LC_ALL", "XDG_RUNTIME_DIR", "HTTPS_PROXY", "GITHUB_TOKEN",
                           "FLEETGATE_DATA_DIR", "XDG_ACTIVATION_TOKEN"})
    set(name, "v");
  CHECK(record_context(surroundings()).environment == secret_map{{"HOME", secret{at("home")}},
                                                                 {"LC_ALL", secret{"v"}},
                                                                 {"PATH", secret{"v"}},
                                                                 {"XDG_RUNTIME_DIR", secret{"v"}}});
}

} // namespace
} // namespace fleetgate::testing
