#include "tests/unit/config_fixture.hpp"

namespace fleetgate::testing {
namespace {

server_entry process_entry() {
  return {.name = "one",
          .how = process_launch{.command = "/opt/bin/notes",
                                .arguments = {secret{"${HOME}"}, secret{"<redacted>"}},
                                .environment = {{"KEY", secret{"$HOME"}}},
                                .directory = "/srv"},
          .settings = {.prefix = "",
                       .isolation = isolation_mode::session,
                       .timeout = milliseconds{1100},
                       .start_timeout = seconds{30},
                       .max_concurrency = 2,
                       .roots = true,
                       .description = "Notes",
                       .enabled_tools = std::vector<std::string>{"a(b)", "c"},
                       .disabled_tools = {"d"}}};
}

server_entry remote_entry() {
  return {.name = "one",
          .how = remote_launch{.url = secret{"https://me:hunter2@example.org:8443/k?key=hunter2"},
                               .headers = {{"Root", secret{"${workspaceFolder}"}}}}};
}

server_entry oauth_entry() {
  return {
      .name = "one",
      .how = remote_launch{
          .url = secret{"https://example.org"},
          .oauth = {"id", secret{"pa$WORD"}, {"a", "b"}, "https://id.example.org", true, true}}};
}

TEST_CASE_FIXTURE(config_fixture, "a pasted client id and a whole number with a point are read") {
  const auto file = read_one(R"({"url": "https://example.org", "max_concurrency": 2.0,
                                 "oauth": {"clientId": " id ", "scope": "a  b"}})");
  REQUIRE(file.entries.size() == 1);
  CHECK(file.entries[0].settings.max_concurrency == 2);
  CHECK(std::get<remote_launch>(file.entries[0].how).oauth ==
        oauth_settings{.client_id = "id", .scopes = {"a", "b"}});
}

TEST_CASE_FIXTURE(config_fixture, "a revealed entry reads and imports back as it was") {
  for (const auto& entry : {process_entry(), remote_entry(), oauth_entry()}) {
    const auto text = boost::json::serialize(write_entry(entry, secrets::revealed));
    const auto again = read_entry("one", json(text).as_object());
    REQUIRE(again.has_value());
    CHECK(*again == entry);
    const auto file = read_one(text);
    REQUIRE(file.entries.size() == 1);
    CHECK(file.entries[0].how == entry.how);
    CHECK(file.entries[0].settings == entry.settings);
    CHECK(file.notices.empty());
  }
}

TEST_CASE_FIXTURE(config_fixture, "defaults are not written") {
  const server_entry entry{.name = "one", .how = process_launch{.command = "notes"}};
  for (const auto shown : {secrets::hidden, secrets::revealed})
    CHECK(write_entry(entry, shown) == json(R"({"command": "notes"})"));
}

TEST_CASE_FIXTURE(config_fixture,
                  "a hidden entry shows only the launcher, or the scheme, host and port") {
  auto process = process_entry();
  process.settings = {};
  CHECK(write_entry(process, secrets::hidden) ==
        json(R"({"command": "<redacted>/notes", "args": ["<redacted>", "<redacted>"],
                 "env": {"KEY": "<redacted>"}, "cwd": "/srv"})"));
  process.how = process_launch{.command = "notes --key hunter2"};
  CHECK(write_entry(process, secrets::hidden) == json(R"({"command": "notes <redacted>"})"));
  CHECK(
      write_entry(remote_entry(), secrets::hidden) ==
      json(R"({"url": "https://example.org:8443/<redacted>", "headers": {"Root": "<redacted>"}})"));
}

TEST_CASE_FIXTURE(config_fixture, "a hidden entry is refused with the way to get a usable one") {
  for (const auto& entry : {process_entry(), remote_entry()})
    CHECK(holds(cause(boost::json::serialize(write_entry(entry, secrets::hidden))),
                "export --secrets"));
}

TEST_CASE_FIXTURE(config_fixture, "a wrong value is refused with its key and what it should be") {
  const auto refused = [](const std::string& member) {
    const auto entry = read_entry("one", json(R"({"command": "x", )" + member + "}").as_object());
    REQUIRE_MESSAGE(entry.has_error(), member);
    return entry.error().message;
  };
  CHECK(refused(R"("cwd": 1)") == R"("cwd" must be a string)");
  CHECK(refused(R"("args": [["a"]])") == R"("args" must be a list of strings)");
  CHECK(refused(R"("env": {"A": {}})") == R"("env.A" must be a string)");
  CHECK(refused(R"("env": ["A=1"])") == R"("env" must be an object of names and values)");
  CHECK(holds(refused(R"("isolation": "user")"), R"("principal")"));
  CHECK(holds(refused(R"("prefix": "a b")"), R"("prefix")"));
  CHECK(holds(refused(R"("envFile": "/etc/environment")"), R"("envFile" is not a key)"));
  for (const std::string value : {"0", "-1", "1e300", "true", R"("nan")", R"("5m")"}) {
    CHECK(holds(refused(R"("timeout_s": )" + value), "a number of seconds"));
    CHECK(holds(refused(R"("max_concurrency": )" + value), "a whole number"));
  }
}

} // namespace
} // namespace fleetgate::testing
