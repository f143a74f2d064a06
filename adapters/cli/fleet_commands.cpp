#include "adapters/cli/commands.hpp"
#include "adapters/cli/terminal.hpp"
#include "adapters/config/document.hpp"
#include "messages/text.hpp"

#include <boost/json.hpp>
#include <fmt/format.h>

#include <algorithm>

namespace fleetgate::commands {
namespace {

namespace json = boost::json;
using terminal::say;
using terminal::text_at;

std::string generation_of(const json::value& report) {
  return fmt::format("generation {}, digest {}", text_at(report, "/catalog_generation"),
                     text_at(report, "/snapshot_digest"));
}

/// "a b(3)"
std::string places_of(const json::value& server) {
  std::vector<std::string> places;
  for (const auto& [node, children] : config::object_at(server, {"nodes"}))
    places.push_back(children == 1
                         ? std::string{node}
                         : fmt::format("{}({})", std::string_view{node}, serialize(children)));
  return fmt::to_string(fmt::join(places, " "));
}

void print_fleet(const json::value& fleet) {
  const auto& servers = fleet.at("servers").as_array();
  std::vector<std::vector<std::string>> rows{
      {"SERVER", "STATE", "TOOLS", "RESOURCES", "TEMPLATES", "PROMPTS", "PROTOCOL", "TARGET"}};
  const bool is_member = fleet.as_object().contains("cluster");
  if (is_member)
    rows.front().emplace_back("NODES");
  for (const auto& server : servers) {
    auto& row = rows.emplace_back();
    for (const auto* member : {"/id", "/state", "/tools", "/resources", "/templates", "/prompts",
                               "/protocol_version", "/target"})
      row.push_back(text_at(server, member));
    if (is_member)
      row.push_back(places_of(server));
  }
  if (servers.empty())
    say("No servers yet. Add yours with: fleetgate import FILE");
  else
    terminal::table(rows);
  say("");
  for (const auto& server : servers) {
    if (const auto cause = text_at(server, "/error/message"); !cause.empty())
      say(fmt::format("{} [{}]", cause, text_at(server, "/error/code")));
    if (text_at(server, "/state") == "login")
      say(fmt::format("{} {}", text_at(server, "/id"), summary_of(server)));
    for (const auto& part : server.at("left_out").as_array())
      say(fmt::format(R"({} leaves out the {} "{}": {})", text_at(server, "/id"),
                      text_at(part, "/kind"), text_at(part, "/name"), text_at(part, "/reason")));
  }
  if (const auto cause = text_at(fleet, "/cluster/error/message"); !cause.empty())
    say(fmt::format("{} [{}]", cause, text_at(fleet, "/cluster/error/code")));
  if (is_member)
    say(fmt::format("node {}, of {}", text_at(fleet, "/cluster/node"),
                    terminal::joined(fleet.at_pointer("/cluster/members"))));
  say(generation_of(fleet));
}

/// Fails if any of the servers that were read has.
status report_reading(const context& command, const node_client::request& wanted) {
  const auto fleet = command.node.fetch_json(wanted);
  if (!fleet)
    return fleet.error();
  const auto& refreshed = fleet->at("servers").as_array();
  if (command.as_json) {
    terminal::json(*fleet);
  } else {
    for (const auto& server : refreshed)
      say(fmt::format("{}: {}", text_at(server, "/id"), summary_of(server)));
    say(fmt::format("{} ({})", generation_of(*fleet),
                    fleet->at("changed") == true ? "new" : "unchanged"));
  }
  const auto has_failed = [](const json::value& server) { return !server.at("error").is_null(); };
  return std::ranges::any_of(refreshed, has_failed) ? 1 : 0;
}

} // namespace

status report(const context& command, const node_client::request& wanted,
              const std::function<void(const json::value&)>& print) {
  const auto answer = command.node.fetch_json(wanted);
  if (!answer)
    return answer.error();
  if (command.as_json)
    terminal::json(*answer);
  else
    print(*answer);
  return 0;
}

std::string summary_of(const json::value& server) {
  const auto cause = text_at(server, "/error/message");
  if (text_at(server, "/state") == "failed")
    return fmt::format("failed: {} [{}]", cause, text_at(server, "/error/code"));
  if (text_at(server, "/state") == "login")
    return "awaits: fleetgate login " + shell_word(text_at(server, "/id"));
  std::vector<std::string> parts;
  for (const auto which : families)
    if (const auto count = server.at(boost::describe::enum_to_string(which, "")).as_int64();
        count > 0 || which == family::tools)
      parts.push_back(terminal::counted(count, terms[which].noun));
  if (const auto left_out = server.at("left_out").as_array().size(); left_out > 0)
    parts.push_back(fmt::format("{} left out (see: fleetgate servers)", left_out));
  if (!cause.empty())
    parts.push_back("but " + cause);
  return fmt::to_string(fmt::join(parts, ", "));
}

status servers(const context& command) {
  return report(command, {"GET", {"servers"}}, print_fleet);
}

status remove(const context& command, const std::string& name) {
  return report(command, {"DELETE", {"servers", name}}, [](const json::value& removed) {
    say(text_at(removed, "/servers/0/id") + ": removed");
  });
}

status refresh(const context& command, const json::object& order) {
  return report_reading(command, {"POST", {"refresh"}, json::serialize(order)});
}

status restart(const context& command, const std::string& name) {
  return report_reading(command, {"POST", {"servers", name, "restart"}});
}

status export_fleet(const context& command, bool with_secrets) {
  return report(command, {"GET", {"export"}, {}, {{"secrets", with_secrets ? "true" : "false"}}},
                [](const json::value& fleet) { terminal::json(fleet); });
}

status stop(const context& command) {
  const bool was_running = command.node.is_running();
  if (was_running) {
    // A node that is already stopping may close the connection first.
    const auto stopping = command.node.fetch({"POST", {"stop"}});
    if (!stopping && stopping.error().code != failure_code::node_unavailable)
      return stopping.error();
    if (!command.node.wait_until_stopped())
      return failure{failure_code::node_unavailable,
                     "the node has not stopped; see " + command.node.files().log().string(), true};
  }
  if (command.as_json)
    terminal::json(json::object{{"stopped", was_running}});
  else
    say(was_running ? "The node has stopped." : "No node is running.");
  return 0;
}

} // namespace fleetgate::commands
