#include "runtime/trace/censor.hpp"
#include "runtime/trace/comparison.hpp"
#include "runtime/trace/payload_mask.hpp"
#include "runtime/trace/replay.hpp"

#include <boost/algorithm/string.hpp>
#include <boost/json.hpp>
#include <doctest/doctest.h>

#include <filesystem>
#include <fstream>
#include <sstream>

namespace fleetgate::trace {
namespace {

namespace fs = std::filesystem;
namespace json = boost::json;

/// A real run with payloads, in which a server echoes "hello" and is then killed in a call.
std::string killed_mid_call() {
  std::ostringstream text;
  text << std::ifstream{fs::path{TRACES_DIRECTORY} / "child-killed-mid-call.jsonl"}.rdbuf();
  return text.str();
}

json::value report_on(const std::string& text) {
  std::istringstream lines{text};
  const auto report = replay(lines);
  return report ? *report : json::value(report.error().message);
}

TEST_CASE("every trace in tests/traces replays as it was recorded") {
  for (const auto& file : fs::directory_iterator{TRACES_DIRECTORY}) {
    SUBCASE(file.path().filename().c_str()) {
      const auto report = replay_file(file.path());
      REQUIRE_MESSAGE(report.has_value(), report.error().message);
      CHECK(json::serialize(report->at("difference")) == "null");
      CHECK(report->at("steps") != 0);
    }
  }
}

TEST_CASE("a changed answer is the first difference") {
  auto text = killed_mid_call();
  boost::replace_last(text, "Echo: hello", "Echo: bye");
  const auto found = report_on(text).at("difference");
  CHECK(found.at("got") == "call_answered");
  CHECK(found.at("at") == "/sent/0/to_client/text");
  CHECK(boost::contains(found.at("recorded").as_string(), "Echo: bye"));
  CHECK(boost::contains(found.at("replayed").as_string(), "Echo: hello"));
}

TEST_CASE("a trace replays the same with a byte order mark and CRLF") {
  const auto clean = killed_mid_call();
  CHECK(report_on("\xEF\xBB\xBF" + boost::replace_all_copy(clean, "\n", "\r\n\r\n")) ==
        report_on(clean));
}

TEST_CASE("a trace that was cut off replays up to there, and says so") {
  const auto whole = killed_mid_call();
  const auto report = report_on(whole.substr(0, whole.size() - 100));
  CHECK(report.at("ends_early") == true);
  CHECK(report.at("difference").is_null());
  CHECK(report_on(whole).at("ends_early") == false);
}

TEST_CASE("what is no trace, or a damaged one, is refused with the cause") {
  const auto refusal_of = [](const std::string& text) {
    return std::string{report_on(text).as_string()};
  };
  const auto changed = [](std::string_view from, std::string_view to) {
    return boost::replace_first_copy(killed_mid_call(), from, to);
  };
  CHECK(refusal_of("") == "it is empty");
  CHECK(refusal_of("{}").starts_with("it is no trace"));
  CHECK(refusal_of(changed(R"({"trace":1)", R"({"trace":2)")).starts_with("its format is 2"));
  CHECK(
      refusal_of(changed(R"({"step":2,)", R"({"step":3,)")).ends_with("step 2 should stand here"));
  CHECK(refusal_of(changed(R"({"step":2,)", "{")).find("is damaged") != std::string::npos);
  CHECK(refusal_of(changed(R"("got":{"start_call")", R"("got":{"commit")"))
            .ends_with("a child takes no such message"));
  CHECK(refusal_of(changed(R"(,"got":)", R"(,"time":null,"got":)")).find("is damaged") !=
        std::string::npos);
}

struct masks {
  masks() { secrets.add("hunter2"); }

  aliases names{secret{"key"}};
  secret_finder secrets;
  payload_mask hiding{names, secrets, false};
  payload_mask showing{names, secrets, true};
};

TEST_CASE("no payload is left in a message, under whatever name it stands") {
  const masks mask;
  for (
      const auto* const message : {
          R"({"id":1,"method":"tools/call","params":{"name":"t","arguments":{"PRIVATE":{"uri":"PRIVATE"}}}})",
          R"({"id":1,"result":{"content":[{"type":"text","text":"PRIVATE"}],"structuredContent":{"PRIVATE":1}}})",
          R"({"id":1,"result":{"content":[],"tools":["PRIVATE"],"_meta":{"own":"PRIVATE"}}})",
          R"({"id":1,"result":{"action":"accept","content":{"type":"PRIVATE","PRIVATE":true}}})",
          R"({"id":1,"error":{"code":1,"message":"PRIVATE","data":{"PRIVATE":"PRIVATE"}}})",
          R"({"method":"notifications/message","params":{"level":"info","data":{"PRIVATE":1}}})",
          R"( [{"id":1,"result":{"contents":[{"uri":"a:b","blob":"PRIVATE"}]}}])",
      }) {
    const auto masked = mask.hiding.message(message);
    CHECK_MESSAGE(masked.find("PRIVATE") == std::string::npos, masked);
    CHECK(json::parse(masked).kind() == json::parse(message).kind());
  }
}

TEST_CASE("definitions stay as they were written") {
  const std::string list =
      R"({"id":1,"result":{"tools":[{"name":"t", "x":1.50}],"nextCursor":"c"}})";
  CHECK(masks{}.hiding.message(list) == list);
}

TEST_CASE("with payloads only secrets are replaced, also in escapes and keys") {
  const masks mask;
  const auto alias = mask.names.of("hunter2");
  CHECK(mask.showing.value(R"({"hunter2": ["is hunter\u0032!", 1.50]})") ==
        R"({")" + alias + R"(": ["is )" + alias + R"(!", 1.50]})");
}

TEST_CASE("a credential is taken out of a definition, and a name or a word is not") {
  censor rules{aliases{secret{"key"}}, false};
  rules.learn_from(server_entry{
      .name = "Weather-Service-2",
      .how = process_launch{.arguments = {secret{"weather-mcp-server"}},
                            .environment = {{"OTEL_SERVICE_NAME", secret{"Weather-Service-2"}},
                                            {"DSN", secret{"Sup3r!Secret#Pass99"}},
                                            {"API_KEY", secret{"opensesame"}}}}});
  const std::string harmless = "Weather-Service-2 is weather-mcp-server";
  CHECK(rules.text(harmless) == harmless);
  CHECK_FALSE(rules.has_changed_definitions());
  for (const auto* const credential : {"Sup3r!Secret#Pass99", "opensesame"})
    CHECK(rules.text(credential) == rules.names().of(credential));
}

TEST_CASE("an alias fits only itself, or what an actor wrote") {
  const shared_table none;
  aliases names;
  comparison compare{none, none, names};
  const auto fits = [&](const char* recorded, const char* replayed) {
    return !compare.between(json::value(recorded), json::value(replayed));
  };
  CHECK(fits("a ~000000000001~ b", "a ~?00000000000~ b"));
  CHECK(fits("a ~000000000001~ b", "a memory b"));
  CHECK_FALSE(fits("a ~000000000001~ b", "a ~000000000002~ b"));
  CHECK_FALSE(fits("a ~000000000001~ b", "a memory c"));
  CHECK_FALSE(fits("a changed b", "a ~000000000001~ b"));
}

} // namespace
} // namespace fleetgate::trace
