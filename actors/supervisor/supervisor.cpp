#include "actors/generation/generation.hpp"
#include "actors/session/session.hpp"
#include "actors/supervisor/supervisor_actor.hpp"

#include <fmt/format.h>

namespace fleetgate {

supervisor_handle spawn_supervisor(loop& served, loop& background, node_adapters adapters,
                                   const snapshot_ptr& catalog, const fleet_policy& policy) {
  supervisor_state state{std::move(adapters), policy, catalog,
                         spawn_generation(background, catalog), catalog->stamp.number};
  state.cluster.view.node = policy.node;
  return spawn<supervisor>(served, std::move(state), &background);
}

void supervisor::on(start_up /*order*/) {
  const auto& catalog = *state_.catalog;
  for (const auto& [id, server] : catalog.servers) {
    if (!catalog.damaged.contains(id) && !is_listed(*server))
      want_probe(id);
    renew_lease(id);
  }
  tell(state_.adapters.vault, catalog_changed{state_.catalog, self()});
  tell(state_.adapters.finder, catalog_changed{state_.catalog});
  tell(state_.adapters.cluster, watch_cluster{self()});
  state_.orphans_due = now() + limits::orphan_grace;
  wake_by(state_.orphans_due);
}

void supervisor::after_message() {
  if (!state_.adapters.host)
    return;
  if (!state_.stopping)
    start_probes();
  if (!state_.committing && !state_.gathering.empty()) {
    if (should_gather_more())
      wake_by(state_.gather_until);
    else
      begin_commit();
  }
  finish_refreshes();
  if (state_.survey_is_wanted)
    send_survey();
  if (state_.stopping)
    finish_stopping();
}

actor_status supervisor::status() const {
  return state_.past.report(
      {.label = fmt::format("serves generation {}", state_.catalog->stamp.number),
       .state = state_.stopping ? "stopping" : "running"});
}

// -- Faults ---------------------------------------------------------------------------------------

void supervisor::turn_down(const open_session& request, const failure& problem) {
  tell(request.from.client, session_refused{request.from.number, problem});
}

void supervisor::turn_down(const need_child& request, const failure& problem) {
  tell(request.session, child_refused{request.slot, request.ticket, problem});
}

void supervisor::turn_down(const member_needs_child& request, const failure& problem) {
  turn_down(request.need, problem);
}

void supervisor::turn_down(const search_tools& order, const failure& problem) {
  tell(order.session, tools_found{.exchange = order.exchange, .problem = problem});
}

void supervisor::turn_down(const show_fleet& order, const failure& problem) {
  tell(order.session, call_failed{order.exchange, problem});
}

void supervisor::turn_down(const control_request& request, const failure& problem) {
  tell(request.from, control_reply{problem});
}

/// Nothing could give the supervisor its sessions and children back, so it keeps them and goes on.
/// It gives up only a change that no answer would bring any further.
void supervisor::recover(const failure& problem) {
  state_.past.note_failure(problem, now());
  wake_by(now() + limits::fault_pause);
  if (state_.committing && !state_.committing->generation)
    finish_commit(problem);
}

// -- Sessions -------------------------------------------------------------------------------------

void supervisor::on(const open_session& request) {
  const auto& [client, number] = request.from;
  if (state_.stopping)
    return tell(client, session_refused{number, node_stopping()});
  if (state_.sessions.size() >= limits::sessions)
    return tell(client, session_refused{
                            number,
                            {failure_code::rate_limited,
                             fmt::format("The node has its limit of {} sessions", limits::sessions),
                             true}});
  auto session = spawn_session(home(), request, self(), state_.generation, state_.adapters.audit,
                               state_.policy.tools);
  tell(state_.adapters.audit,
       audit_entry{audit_kind::login, request.who.caller.principal(), "session", {}, {}, "ok"});
  state_.sessions.emplace(session.id(), session);
  if (request.is_agent)
    state_.survey_is_due |= state_.agents.on_opened(
        session.id(), access::of(state_.catalog->profiles, request.who.caller).agents());
  tell(client, session_opened{number, std::move(session)});
}

void supervisor::on(const session_ended& ended) {
  state_.sessions.erase(ended.session.id());
  state_.survey_is_due |= state_.agents.on_ended(ended.session.id());
  for (auto* const record : state_.children.release_all(ended.session))
    retire_if_unused(*record);
}

void supervisor::on(const references_given& given) {
  for (const auto& reference : given.references)
    state_.references[given.principal].remember(reference, given.server);
}

void supervisor::on(const find_reference& request) {
  auto server = state_.references[request.principal].server_of(request.reference);
  if (server.empty() && state_.adapters.cluster)
    return tell(state_.adapters.cluster, request);
  tell(request.session, reference_found{request.reference, std::move(server), request.exchange});
}

// -- Stopping -------------------------------------------------------------------------------------

void supervisor::on(shut_down /*order*/) {
  if (std::exchange(state_.stopping, true))
    return;
  state_.past.note("was told to stop", now());
  for (auto* const record : state_.children.all()) {
    record->retired = true;
    tell(record->child, retire{now() + limits::drain_time});
  }
  for (const auto& refresh : std::exchange(state_.refreshes, {}))
    tell(refresh.from, control_reply{node_stopping()});
}

/// Children drain first, so that their answers still find their sessions.
void supervisor::finish_stopping() {
  if (state_.children.size() > 0 || state_.committing)
    return;
  for (const auto& [id, session] : std::exchange(state_.sessions, {}))
    tell(session, close_session{});
  state_.doorkeepers.clear();
  tell(std::exchange(state_.adapters, {}).host, node_stopped{});
}

} // namespace fleetgate
