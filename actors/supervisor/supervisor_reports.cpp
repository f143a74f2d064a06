#include "actors/supervisor/control_rules.hpp"
#include "actors/supervisor/supervisor_actor.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

namespace fleetgate {
namespace {

std::map<std::string, std::string> reasons_for_held(const snapshot& seen,
                                                    const std::string& server) {
  std::map<std::string, std::string> reasons;
  for (auto listed = seen.listings.lower_bound({server, ""});
       listed != seen.listings.end() && listed->first.server == server; ++listed)
    for (const auto& tool : listed->second->components[family::tools])
      if (tool.lifecycle == component_lifecycle::held)
        reasons.emplace(tool.key, tool.reason);
  return reasons;
}

} // namespace

bool supervisor::is_ready() {
  const auto is_awaited = [&](const auto& entry) {
    return now() < entry.second.awaited_until && is_being_read(entry.first);
  };
  // A node that serves must not leave its balancer whenever a server is added.
  state_.was_ready =
      state_.was_ready || (!is_edited() && std::ranges::none_of(state_.notes, is_awaited));
  return state_.was_ready && state_.catalog->damaged.empty() && !state_.stopping;
}

bool supervisor::is_listed(const registration& server) const {
  const auto listed = state_.catalog->find_listing({server.id, ""});
  return listed && listed->server_revision == server.revision;
}

bool supervisor::has_failed(const std::string& server, const std::string& principal) const {
  const auto notes = state_.notes.find(server);
  if (notes != state_.notes.end() && notes->second.problem)
    return !notes->second.problem_is_partial;
  return state_.login_problems.contains({server, principal});
}

server_status supervisor::status_of(const registration_ptr& server, const snapshot& seen,
                                    const std::string& principal) {
  const auto& notes = state_.notes[server->id];
  const auto is_serving = [](const child_record* record) {
    return record->state == child_state::running && record->grants > 0;
  };
  const auto children = state_.children.of_server(server->id);
  const auto count = [&](auto&& holds) {
    return static_cast<std::size_t>(std::ranges::count_if(children, holds));
  };
  server_status status{.server = server,
                       .listed = seen.listing_for({server->id, principal}),
                       .children = count(is_serving),
                       .problem = notes.problem,
                       .restarts = notes.restarts,
                       .open_breakers = count(&child_record::has_open_breaker),
                       .nodes = nodes_of(*server)};
  for (const auto& [node, running] : status.nodes)
    status.children += node != state_.policy.node ? running : 0;
  if (server->entry.settings.pin)
    status.held = reasons_for_held(seen, server->id);
  if (const auto own = state_.login_problems.find({server->id, principal});
      own != state_.login_problems.end() && !status.problem)
    status.problem = own->second;
  if (!status.problem && seen.damaged.contains(server->id))
    status.problem = damage_of(seen);
  if (has_failed(server->id, principal) || (seen.damaged.contains(server->id) && !notes.problem))
    status.state = server_state::failed;
  else if ((is_being_read(server->id) || state_.cluster.unlisted.contains(server->id)) &&
           (!status.problem || notes.unpublished > 0))
    status.state = server_state::starting;
  else if (status.listed && status.listed->traits.awaits_login)
    status.state = server_state::login;
  else
    status.state = status.children > 0 ? server_state::running : server_state::ready;
  return status;
}

snapshot_ptr supervisor::visible_part(const access& rights, const std::string& principal) {
  const std::pair viewer{rights.key(), principal};
  if (visible_parts_.size() >= limits::kept_viewers && !visible_parts_.contains(viewer))
    visible_parts_.erase(visible_parts_.begin());
  auto& part = visible_parts_[viewer];
  if (!part)
    part = control_rules::visible_part(state_.catalog, rights, principal);
  return part;
}

fleet_report supervisor::report_on(const std::set<std::string>* servers, const access& rights,
                                   const std::string& principal) {
  const auto seen = servers == nullptr
                        ? visible_part(rights, principal)
                        : control_rules::visible_part(state_.catalog, rights, principal, servers);
  fleet_report report{seen->stamp,         damage_of(*seen),       {},
                      state_.policy.tools, state_.sessions.size(), state_.cluster.view};
  for (const auto& [id, server] : seen->servers)
    if (servers == nullptr || servers->contains(id))
      report.servers.push_back(status_of(server, *seen, principal));
  return report;
}

void supervisor::begin_census(take_census census) {
  const auto enrol = [&](const inspectable_handle& member, const char* kind) {
    if (member && (census.id.empty() || census.id == fmt::format("{}-{}", kind, member.id())))
      census.roll.push_back({member, kind, member.id() == id() ? 0 : id()});
  };
  enrol(self(), "supervisor");
  enrol(state_.generation, "generation");
  if (state_.committing)
    enrol(state_.committing->generation, "generation");
  for (const auto* const record : state_.children.all())
    enrol(record->child, "child");
  const auto sessions = census.fleet ? limits::sampled_sessions : limits::sessions;
  for (const auto& [number, session] :
       std::views::take(state_.sessions, static_cast<std::ptrdiff_t>(sessions)))
    enrol(session, "session");
  enrol(state_.adapters.graph, "graph");
  // Only the graph knows its groups.
  if (const auto& graph = state_.adapters.graph; graph && census.id.starts_with("group-"))
    census.roll.push_back({graph, "graph", id()});
  tell(state_.adapters.inspector, std::move(census));
}

// -- For the meta-tools ---------------------------------------------------------------------------

/// A whole report would cost more than the search, so this looks only at what is amiss.
void supervisor::on(const search_tools& order) {
  if (!state_.adapters.finder)
    return turn_down(order, node_stopping());
  auto search = order;
  const auto& servers = order.view->servers;
  for (const auto& id : order.view->unlisted)
    search.unavailable[id] =
        servers.at(id).listed->traits.awaits_login ? server_state::login : server_state::starting;
  const auto look_at = [&](const std::string& id) {
    if (servers.contains(id) && has_failed(id, order.principal))
      search.unavailable[id] = server_state::failed;
  };
  for (const auto& [id, notes] : state_.notes)
    if (notes.problem)
      look_at(id);
  for (const auto& [login, problem] : state_.login_problems)
    if (login.scope == order.principal)
      look_at(login.server);
  tell(state_.adapters.finder, std::move(search));
}

void supervisor::on(const show_fleet& order) {
  const auto& catalog = *state_.catalog;
  const auto& principal = order.caller.principal();
  fleet_report report{catalog.stamp};
  if (order.is_detailed)
    report = report_on(&order.servers, access::of(catalog.profiles, order.caller), principal);
  else
    for (const auto& id : order.servers)
      if (const auto server = catalog.servers.find(id); server != catalog.servers.end())
        report.servers.push_back(status_of(server->second, catalog, principal));
  tell(order.session, fleet_shown{order.exchange, std::move(report)});
}

} // namespace fleetgate
