#include "messages/fleet_json.hpp"

#include "messages/text.hpp"

#include <boost/json.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <ranges>

namespace fleetgate {
namespace {

namespace json = boost::json;

std::int64_t served_count(const listing& listed, family which) {
  return std::ranges::count(listed.components[which], component_lifecycle::served,
                            &component::lifecycle);
}

json::array left_out_of(const listing& listed, const std::map<std::string, std::string>& held) {
  json::array left_out;
  const auto add = [&](family which, const std::string& name, const std::string& reason) {
    left_out.push_back(json::object{
        {"kind", terms[which].noun}, {"name", printable(name, 200)}, {"reason", reason}});
  };
  for (const auto which : families)
    for (const auto& part : listed.components[which])
      if (part.lifecycle == component_lifecycle::rejected)
        add(which, part.key, part.reason);
  for (const auto& [name, reason] : held)
    add(family::tools, name, reason);
  return left_out;
}

} // namespace

json::value describe(const std::optional<failure>& problem) {
  return problem ? json::value(to_json(*problem)) : json::value();
}

json::object describe(const server_status& status) {
  static const listing unread;
  const auto& server = *status.server;
  const auto& entry = server.entry;
  const auto& listed = status.listed ? *status.listed : unread;
  json::object described{
      {"id", server.id},
      {"name", entry.name},
      {"workspace", entry.workspace},
      {"prefix", server.prefix},
      {"description", entry.settings.description},
      {"transport", std::holds_alternative<remote_launch>(entry.how) ? "http" : "stdio"},
      {"target", public_target(entry.how)},
      {"isolation", json::value_from(entry.settings.isolation)},
      {"sources", json::value_from(server.sources)},
      {"state", json::value_from(status.state)},
      {"children", status.children},
      {"restarts", status.restarts},
      {"open_breakers", status.open_breakers},
      {"error", describe(status.problem)},
      {"protocol_version", nullptr}};
  if (status.listed && !listed.traits.awaits_login)
    described["protocol_version"] = to_string(listed.traits.version);
  for (const auto which : families)
    described[boost::describe::enum_to_string(which, "")] = served_count(listed, which);
  if (!status.nodes.empty())
    described["nodes"] = json::value_from(status.nodes);
  described["left_out"] = left_out_of(listed, status.held);
  return described;
}

json::object describe(const generation_stamp& stamp) {
  return {{"catalog_generation", stamp.number}, {"snapshot_digest", stamp.digest}};
}

json::object describe(const fleet_report& fleet) {
  auto described = describe(fleet.stamp);
  described["error"] = describe(fleet.damage);
  described["notice"] = search_notice(fleet);
  if (const auto& [node, members, problem] = fleet.cluster; !node.empty())
    described["cluster"] = json::object{
        {"node", node}, {"members", json::value_from(members)}, {"error", describe(problem)}};
  auto& servers = described["servers"].emplace_array();
  for (const auto& status : fleet.servers)
    servers.push_back(describe(status));
  return described;
}

std::string search_notice(const fleet_report& fleet) {
  std::map<std::string, std::int64_t> by_workspace;
  for (const auto& status : fleet.servers)
    if (status.listed)
      by_workspace[status.server->entry.workspace] += served_count(*status.listed, family::tools);
  const auto everywhere = std::exchange(by_workspace[""], 0);
  const auto most = everywhere + std::ranges::max(std::views::values(by_workspace));
  if (fleet.tools != tool_mode::automatic || std::cmp_less_equal(most, limits::listed_tools))
    return {};
  return fmt::format("a client that may use more than {} of these {} tools is given find_tools in "
                     "place of the list; --tools all, or /mcp?tools=all, lists them",
                     limits::listed_tools, most);
}

} // namespace fleetgate
