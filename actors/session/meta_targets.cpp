#include "actors/session/meta_targets.hpp"

#include "actors/session/near_names.hpp"
#include "actors/session/routing.hpp"
#include "messages/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

namespace fleetgate::meta_targets {
namespace {

/// A model has seen a server's name, or its prefix on its tools.
outcome<std::string> server_called(const catalog_view& view, const std::string& name) {
  if (view.servers.contains(name))
    return name;
  for (const auto& [id, way] : view.servers)
    if (way.server->entry.name == name || (way.server->prefix == name && !name.empty()))
      return id;
  return failure{failure_code::not_found,
                 fmt::format("Unknown server: {}; list_catalog has them", printable(name, 200))};
}

} // namespace

tool_selection selection(meta_arguments& given, const catalog_view& view) {
  // Each suggestion reads all names.
  constexpr std::size_t most_advised = 3;
  tool_selection chosen;
  std::unordered_set<const offered_tool*> seen;
  const auto add = [&](const offered_tool& tool) {
    if (seen.insert(&tool).second)
      chosen.tools.push_back(&tool);
  };
  for (const auto& name : given.texts("tools", limits::named_tools)) {
    if (const auto* const tool = view.find_tool(name)) {
      add(*tool);
      continue;
    }
    auto problem = absence_of(view, family::tools, name);
    if (problem.code == failure_code::not_found && chosen.failed.size() < most_advised)
      problem.message += suggest_tools(view, name);
    chosen.failed.emplace_back(name, std::move(problem));
  }
  for (const auto& name : given.texts("servers", limits::loaded_tools)) {
    if (const auto id = server_called(view, name); !id)
      chosen.failed.emplace_back(name, id.error());
    else if (view.servers.at(*id).listed->server_revision == 0)
      chosen.failed.emplace_back(
          name, failure{failure_code::child_unavailable,
                        "It is still starting, or has failed; see fleet_status", true});
    else if (chosen.servers.insert(*id).second)
      std::ranges::for_each(view.tools_of(*id), add);
  }
  return chosen;
}

outcome<meta_results::fleet_page> page(meta_arguments& given, const catalog_view& view) {
  const auto name = given.text("server");
  const auto cursor = given.text("cursor").value_or("");
  if (given.problem())
    return given.problem().value();
  meta_results::fleet_page chosen{.is_detailed = name.has_value()};
  if (name) {
    const auto id = server_called(view, *name);
    if (!id)
      return id.error();
    chosen.servers.insert(*id);
    return chosen;
  }
  auto next = view.servers.lower_bound(cursor);
  for (; next != view.servers.end() && chosen.servers.size() < limits::shown_servers; ++next)
    chosen.servers.insert(next->first);
  if (next != view.servers.end())
    chosen.next_cursor = next->first;
  return chosen;
}

} // namespace fleetgate::meta_targets
