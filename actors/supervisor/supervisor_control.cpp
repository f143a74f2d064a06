#include "actors/supervisor/control_rules.hpp"
#include "actors/supervisor/edits.hpp"
#include "actors/supervisor/supervisor_actor.hpp"
#include "actors/supervisor/widgets.hpp"
#include "messages/overloaded.hpp"
#include "messages/text.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace fleetgate {
namespace {

bool is_store_failure(const std::optional<failure>& problem) {
  return problem && (problem->code == failure_code::reingestion_unreconciled ||
                     problem->code == failure_code::store_unavailable);
}

} // namespace

void supervisor::on(const control_request& request) {
  if (!state_.adapters.host)
    return tell(request.from, control_reply{node_stopping()});
  if (std::holds_alternative<report_readiness>(request.command))
    return tell(request.from, control_reply{readiness_report{is_ready()}});
  const auto& caller = request.caller.value();
  const auto rights = access::of(state_.catalog->profiles, caller);
  auto permitted = control_rules::permit(request.command, caller, rights);
  const auto problem = permitted ? carry_out({caller, std::move(*permitted), request.from}, rights)
                                 : permitted.error();
  if (problem)
    tell(request.from, control_reply{*problem});
  // These are recorded with their outcome.
  if (!problem &&
      (edits::is_edit(request.command) || std::holds_alternative<query_graph>(request.command) ||
       std::holds_alternative<push_region>(request.command)))
    return;
  auto entry = control_rules::entry_for(request);
  entry.kind = permitted ? entry.kind : audit_kind::denial;
  entry.outcome = problem ? to_string(problem->code) : "ok";
  tell(state_.adapters.audit, std::move(entry));
}

/// Returns why it was not even begun, if so.
std::optional<failure> supervisor::carry_out(const control_request& request, const access& rights) {
  const auto& from = request.from;
  const auto& principal = request.caller.value().principal();
  const auto& adapters = state_.adapters;
  std::optional<failure> problem;
  const auto with_server = [&](const server_reference& server, auto&& work) {
    if (const auto id = control_rules::resolve(*state_.catalog, server, rights))
      work(*id);
    else
      problem = id.error();
  };
  if (state_.stopping && control_rules::entry_for(request).kind == audit_kind::change &&
      !std::holds_alternative<stop_node>(request.command))
    return node_stopping();
  if (state_.cluster.view.problem &&
      (edits::is_edit(request.command) || std::holds_alternative<refresh_servers>(request.command)))
    return state_.cluster.view.problem;
  std::visit(
      overloaded{
          [&](const report_fleet&) {
            tell(from, control_reply{report_on(nullptr, rights, principal)});
          },
          [&](const report_catalog&) { tell(from, control_reply{catalog_report{state_.catalog}}); },
          [&](const report_actors& order) { begin_census({.id = order.id, .from = from}); },
          [&](const report_metrics&) {
            begin_census({.from = from, .fleet = report_on(nullptr, rights, principal)});
          },
          [&](const check_store&) { tell(adapters.store, read_store{from}); },
          [&](const examine_server& order) {
            with_server(order.server,
                        [&](const auto& id) { problem = begin_examination(id, request); });
          },
          [&](const report_widgets& order) {
            tell(from, control_reply{widgets::report(order, state_.catalog, rights, principal)});
          },
          [&](const report_audit& order) { tell(adapters.audit, read_audit{order.query, from}); },
          [&](const report_log& order) {
            with_server(order.server, [&](const auto& id) {
              tell(adapters.log, read_log{id, order.after, from});
            });
          },
          [&](const refresh_servers& order) { problem = begin_refresh(order, request, rights); },
          [&](const restart_server& order) {
            with_server(order.server, [&](const auto& id) { begin_restart(id, request, rights); });
          },
          [&](manage_logins order) {
            const auto pass_on = [&](const std::string& id) {
              order.server = {id};
              tell(adapters.vault, login_order{order, principal, from});
            };
            order.action == login_action::list ? pass_on({}) : with_server(order.server, pass_on);
          },
          [&](const query_graph&) { problem = pass_to_surveyor(request); },
          [&](const push_region&) { problem = pass_to_surveyor(request); },
          [&](const make_backup&) { tell(adapters.archive, write_backup{from}); },
          [&](const restore_backup&) { tell(adapters.archive, read_backup{request, self()}); },
          [&](const probe_for_member& order) { problem = serve_member(order, request, rights); },
          [&](const look_up_for_member& order) {
            const auto given = state_.references.find(order.principal);
            tell(from, control_reply{reference_report{given != state_.references.end()
                                                          ? given->second.server_of(order.reference)
                                                          : ""}});
          },
          [&](const stop_node&) {
            tell(from, control_reply{catalog_report{state_.catalog}});
            on(shut_down{});
          },
          [&](const auto& /*edit*/) { begin_edit(request); }},
      request.command);
  return problem;
}

/// A lease is renewed as its request arrives, so that it cannot lapse behind a slow write. If that
/// is all that the request asks, it costs no generation.
void supervisor::begin_edit(const control_request& request) {
  const auto* const order = std::get_if<import_servers>(&request.command);
  const auto& servers = state_.catalog->servers;
  const auto leased = order != nullptr && order->entries.size() == 1
                          ? servers.find(order->entries.front().name)
                          : servers.end();
  if (order != nullptr && leased != servers.end() && leased->second->entry.settings.lease &&
      leased->second->sources.front() == order->source) {
    renew_lease(leased->first);
    tell(state_.adapters.cluster, lease_renewed{leased->first});
    if (!is_edited() && edits::is_identical(leased->second->entry, order->entries.front()))
      return tell(request.from,
                  control_reply{import_report{state_.catalog->stamp,
                                              {{leased->first, import_action::unchanged}}}});
  }
  state_.gathering.edits.push_back({request});
}

bool supervisor::is_edited() const {
  return !state_.gathering.edits.empty() ||
         (state_.committing && !state_.committing->batch.edits.empty());
}

// -- Refreshing -----------------------------------------------------------------------------------

std::optional<failure> supervisor::begin_refresh(const refresh_servers& order,
                                                 const control_request& request,
                                                 const access& rights) {
  const auto& principal = request.caller.value().principal();
  const auto seen = visible_part(rights, principal);
  const auto& catalog = *seen;
  if (auto problem = expected_stamp{order.expected_generation, order.expected_digest}.unmet_by(
          catalog.stamp, "nothing was refreshed"))
    return problem;
  std::set<std::string> servers;
  for (const auto& reference : order.servers) {
    auto id = edits::resolve(catalog, reference);
    if (!id)
      return id.error();
    servers.insert(std::move(*id));
  }
  if (order.servers.empty())
    for (const auto& [id, server] : catalog.servers)
      servers.insert(id);

  for (const auto& id : servers)
    want_probe(id);
  for (const auto& [key, listed] : state_.catalog->listings)
    if (servers.contains(key.server))
      drop_if_orphaned(key);
  state_.refreshes.push_back(
      {request.from, servers, servers, catalog.stamp.digest, rights, principal});
  return std::nullopt;
}

/// It ends as a refresh does, since a child reads its lists once it is back.
void supervisor::begin_restart(const std::string& id, const control_request& request,
                               const access& rights) {
  auto others = nodes_of(*state_.catalog->servers.at(id));
  others.erase(state_.policy.node);
  for (const auto& [node, children] : others)
    delegate({.probe = {id}, .restarts = true}, node);
  if (!restart_children(id) && others.empty())
    want_probe(id);
  state_.refreshes.push_back({request.from,
                              {id},
                              {id},
                              state_.catalog->stamp.digest,
                              rights,
                              request.caller.value().principal(),
                              others.size()});
}

/// Returns whether this node has any.
bool supervisor::restart_children(const std::string& id) {
  const auto revision = state_.catalog->servers.at(id)->revision;
  bool has_restarted = false;
  for (auto* const record : state_.children.of_server(id)) {
    if (record->retired || record->is_examined || record->server->revision != revision)
      continue;
    record->reading = has_restarted = true;
    tell(record->child, restart_child{});
    tell(record->child, read_lists{});
  }
  state_.notes[id].problem.reset();
  return has_restarted;
}

void supervisor::finish_refreshes() {
  std::erase_if(state_.refreshes, [&](open_refresh& refresh) {
    // Only the first is looked at, so that a message costs the same in a fleet of any size.
    while (!refresh.awaited.empty() && !is_awaited_by(refresh, *refresh.awaited.begin()))
      refresh.awaited.erase(refresh.awaited.begin());
    if (!refresh.awaited.empty() || refresh.members_awaited > 0)
      return false;
    auto fleet = report_on(&refresh.servers, refresh.rights, refresh.principal);
    const auto unwritten =
        std::ranges::find_if(fleet.servers, is_store_failure, &server_status::problem);
    const bool changed = fleet.stamp.digest != refresh.digest_before;
    tell(refresh.from, unwritten != fleet.servers.end()
                           ? control_reply{unwritten->problem.value()}
                           : control_reply{refresh_report{std::move(fleet), changed}});
    return true;
  });
}

bool supervisor::is_awaited_by(const open_refresh& refresh, const std::string& server) {
  if (!refresh.for_member)
    return is_being_read(server);
  const auto& [probe, restarts, generation] = *refresh.for_member;
  return has_open_reading(server) ||
         (!restarts && (state_.probes.is_queued(probe) || state_.probes.is_running(probe)));
}

bool supervisor::is_being_read(const std::string& server) {
  return state_.probes.is_pending(server) || has_open_reading(server);
}

bool supervisor::has_open_reading(const std::string& server) {
  const auto notes = state_.notes.find(server);
  return (notes != state_.notes.end() && notes->second.unpublished > 0) ||
         std::ranges::any_of(state_.children.of_server(server), &child_record::reading);
}

} // namespace fleetgate
