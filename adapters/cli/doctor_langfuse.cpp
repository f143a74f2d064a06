#include "adapters/cli/check_list.hpp"
#include "adapters/cli/terminal.hpp"
#include "adapters/config/document.hpp"
#include "messages/own_json.hpp"
#include "messages/text.hpp"
#include "messages/wire/raw_json.hpp"

#include <boost/json.hpp>
#include <fmt/format.h>

#include <set>

namespace fleetgate::commands {
namespace {

namespace json = boost::json;
using std::chrono::steady_clock;
using terminal::text_at;

constexpr std::string_view langfuse_tool = "langfuse_observability";

class langfuse_doctor {
public:
  explicit langfuse_doctor(const node_client& node) : node_(node) {}

  check find_tool() {
    const auto fleet = node_.fetch_json({"GET", {"servers"}, {}, {{"tools", "true"}}, time_left()});
    if (!fleet)
      return {"tool", verdict::failed, fleet.error().message, "fleetgate serve"};
    std::error_code deleted;
    const std::string here = std::filesystem::current_path(deleted);
    std::set<std::string> owners;
    for (const auto& server : fleet->at("servers").as_array())
      if (const auto workspace = text_at(server, "/workspace");
          (workspace.empty() || is_within(here, workspace)) && adopt_tools_of(server))
        owners.insert(server_ = text_at(server, "/name"));
    if (owners.size() == 1)
      return {"tool", verdict::passed, "it is served as " + posture_.tool, "", server_};
    if (owners.empty())
      return {"tool", verdict::failed, fmt::format("no server offers {}", langfuse_tool),
              "add langfuse-agent's langfuse-mcp, or see why it has failed: fleetgate servers"};
    return {"tool", verdict::failed,
            fmt::format("{} all offer {}", fmt::join(owners, ", "), langfuse_tool),
            "keep one, with fleetgate remove NAME"};
  }

  [[nodiscard]] check prove_posture() const {
    const auto posture = ask(posture_);
    if (!posture)
      return failed("posture", posture.error().message,
                    "check that langfuse-agent is version 2 or later, and " + log_advice());
    const auto& captures = config::member(*posture, {"content_capture_enabled"});
    const auto& is_metadata_only = config::member(*posture, {"metadata_only"});
    if (captures == false && is_metadata_only == true)
      return {"posture", verdict::passed, "it captures metadata only", "", server_};
    return failed("posture",
                  captures == true ? "it captures content"
                                   : "it does not say that it captures metadata only",
                  "set LANGFUSE_CAPTURE_CONTENT to false in its entry, and import it again");
  }

  [[nodiscard]] check read_trace() const {
    const auto page = ask(trace_read_);
    const auto remedy = "check its LANGFUSE_HOST and keys, and " + log_advice();
    if (!page)
      return failed("trace-read", page.error().message, remedy);
    const auto& rows = config::member(*page, {"data"});
    if (!rows.is_array())
      return failed("trace-read", "its answer has no list of traces", remedy);
    const auto count = terminal::counted(std::ssize(rows.get_array()), "row");
    if (rows.get_array().size() > 1)
      return failed("trace-read", "it was asked for one row, and gave " + count,
                    "check that LANGFUSE_HOST is a Langfuse");
    return {"trace-read", verdict::passed, "it gave " + count, "", server_};
  }

private:
  struct tool_call {
    std::string tool;
    std::string arguments;
  };

  /// Returns whether it has them. Since 2.3 each action is a tool of its own.
  bool adopt_tools_of(const json::value& server) {
    std::map<std::string, std::string> names;
    for (const auto& served : server.at("tool_names").as_array())
      names[text_at(served, "/tool")] = text_at(served, "/name");
    const auto whole = names[std::string{langfuse_tool}];
    const tool_call posture{names["langfuse_observability_runtime_posture"], "{}"};
    const tool_call read{names["langfuse_trace_list"], R"({"page":1,"limit":1,"fields":"core"})"};
    if (whole.empty() && (posture.tool.empty() || read.tool.empty()))
      return false;
    posture_ = whole.empty() ? posture : tool_call{whole, R"({"action":"runtime_posture"})"};
    trace_read_ = whole.empty()
                      ? read
                      : tool_call{whole, raw::with(read.arguments, R"("action":"trace_list")")};
    return true;
  }

  [[nodiscard]] milliseconds time_left() const {
    return std::max(milliseconds{1},
                    std::chrono::floor<milliseconds>(deadline_ - steady_clock::now()));
  }

  [[nodiscard]] check failed(std::string name, std::string detail, std::string remedy) const {
    return {std::move(name), verdict::failed, std::move(detail), std::move(remedy), server_};
  }

  [[nodiscard]] std::string log_advice() const {
    return "read: fleetgate logs " + shell_word(server_);
  }

  /// What the server says in an error could be a trace's content, so no failure repeats it.
  [[nodiscard]] outcome<json::value> ask(const tool_call& call) const {
    const auto result = node_.fetch(
        {"POST", {"tools", call.tool}, call.arguments, {{"agent", "false"}}, time_left()});
    if (!result && result.error().code != failure_code::child_error)
      return result.error();
    for (const auto& [ending, cause] :
         {std::pair{"_authentication_failed", "Langfuse has refused its keys"},
          {"_failed:ConnectionError", "it cannot reach Langfuse"},
          {"_failed:HTTPError", "Langfuse has answered with an error"}})
      if (!result && result.error().message.ends_with(ending))
        return failure{.message = cause};
    if (!result || raw::find(*result, "isError") == "true")
      return failure{.message = "the tool answered with an error"};
    const auto blocks = raw::elements(raw::find(*result, "content"));
    const auto structured = raw::find(*result, "structuredContent");
    const auto text = blocks.empty() ? "" : raw::text(raw::find(blocks.front(), "text"));
    const auto from_text = parse_own_json(text);
    return from_text.is_object() ? from_text : parse_own_json(structured);
  }

  const node_client& node_;
  /// With room for the command's own start and end, within 30 s.
  time_point deadline_ = steady_clock::now() + seconds{29};
  std::string server_;
  tool_call posture_;
  tool_call trace_read_;
};

} // namespace

status doctor_langfuse(const context& command) {
  langfuse_doctor patient{command.node};
  check_list checks{patient.find_tool()};
  const auto go_on = [&](const char* name, check (langfuse_doctor::*step)() const) {
    checks.push_back(checks.back().status == verdict::passed
                         ? (patient.*step)()
                         : check{name, verdict::skipped, "an earlier check has failed", "",
                                 checks.back().server});
  };
  go_on("posture", &langfuse_doctor::prove_posture);
  go_on("trace-read", &langfuse_doctor::read_trace);
  return conclude(checks, command.as_json);
}

} // namespace fleetgate::commands
