#include "actors/child/child.hpp"
#include "actors/rules/isolation.hpp"
#include "actors/supervisor/supervisor_actor.hpp"

#include <fmt/format.h>

namespace fleetgate {

namespace {

bool needs_confinement(const registration& server) {
  return std::holds_alternative<process_launch>(server.entry.how) &&
         !server.entry.settings.unconfined;
}

} // namespace

// -- Children -------------------------------------------------------------------------------------

void supervisor::on(const need_child& request) {
  provide_child({request});
}

void supervisor::provide_child(const waiting_need& wanted) {
  const auto& request = wanted.need;
  const auto refuse = [&](failure problem) {
    tell(request.session, child_refused{request.slot, request.ticket, std::move(problem)});
  };
  if (state_.stopping)
    return refuse(node_stopping());
  const auto found = state_.catalog->servers.find(request.slot.server);
  if (found == state_.catalog->servers.end())
    return refuse({failure_code::child_unavailable, "The server has just been removed"});
  const auto& server = found->second;
  const auto place = is_member() ? place_child(*state_.catalog, *server, request.who,
                                               state_.policy.node, state_.policy.machine)
                                 : placement{};
  if (!runs_here(wanted, place))
    return;
  if (auto problem = lack_of_confinement(*server, request.who.caller.principal()))
    return refuse(std::move(*problem));
  if (const auto* const running =
          state_.children.find_current(*server, child_key(*server, request.who));
      running == nullptr || (running->grants == 0 && !running->holds_tasks))
    if (auto problem = lack_of_room(*server, request.who))
      return refuse(std::move(*problem));
  auto& record = child_for(server, &request.who, request.who.caller.principal());
  note_placement(record, place);
  state_.children.grant(record, request.session);
  tell(request.session,
       child_granted{request.slot, request.ticket, record.child, server->revision});
}

std::optional<failure> supervisor::lack_of_confinement(const registration& server,
                                                       const std::string& principal) const {
  if (!needs_confinement(server) || principal == owner_principal || state_.policy.can_confine)
    return std::nullopt;
  return failure{failure_code::child_unavailable,
                 server.entry.name +
                     R"( was not started, as this system cannot keep it from the node's secrets; )"
                     R"(an admin must allow user namespaces, or set its "unconfined")"};
}

std::optional<failure> supervisor::lack_of_room(const registration& server,
                                                const audience& who) const {
  const auto refusal = [&](std::string_view whose, std::size_t most, std::string_view option) {
    return failure{failure_code::child_busy,
                   fmt::format(R"({} was not started, as {} runs its limit of {} servers ({}); )"
                               R"(close some clients, or give servers an "idle_stop_s")",
                               server.entry.name, whose, most, option),
                   true};
  };
  const auto& policy = state_.policy;
  // Those that only probe or are stopping do not count, but cannot pile up either.
  if (state_.children.count_serving(std::nullopt) >= policy.children ||
      state_.children.size() >= policy.children + limits::children)
    return refusal("the node", policy.children, "--max-children");
  if (server.entry.settings.isolation != isolation_mode::shared &&
      state_.children.count_serving(who.caller.principal()) >= policy.principal_children)
    return refusal(who.caller.principal(), policy.principal_children, "--max-principal-children");
  return std::nullopt;
}

/// With no audience, a child for a probe, under this principal's login if there is one. It is
/// shared, or will never serve a caller.
child_record& supervisor::child_for(const registration_ptr& server, const audience* who,
                                    const std::string& principal) {
  const bool is_shared = server->entry.settings.isolation == isolation_mode::shared;
  const auto user = is_shared ? "" : principal;
  auto key = who != nullptr ? child_key(*server, *who) : probe_key(user);
  if (auto* const running = state_.children.find_current(*server, key))
    return *running;
  return add_child(server, who, user, std::move(key));
}

child_record& supervisor::add_child(const registration_ptr& server, const audience* who,
                                    const std::string& user, std::string key) {
  const bool is_shared = server->entry.settings.isolation == isolation_mode::shared;
  const auto listed = state_.catalog->listing_for({server->id, user});
  const bool was_legacy =
      listed && listed->server_revision == server->revision && !is_modern(listed->traits.version);
  child_setup setup{.supervisor = self(),
                    .connector = state_.adapters.connector,
                    .log = state_.adapters.log,
                    .server = server,
                    .expect_legacy = was_legacy || state_.notes[server->id].flip_era,
                    .serves_calls = who != nullptr || is_shared,
                    // Anyone may come to use a shared one.
                    .is_confined = needs_confinement(*server) && state_.policy.can_confine &&
                                   (is_shared || (!user.empty() && user != owner_principal)),
                    .principal = user,
                    .seed = ++state_.policy.seed};
  if (who != nullptr && is_bound_to_workspace(*server, *who)) {
    setup.directory = directory_for(*server, *who);
    setup.may_give_roots = may_give_roots(*server, *who);
    setup.roots = setup.may_give_roots ? who->place.roots_result : "";
    setup.roots_on_request = who->place.roots_on_request && setup.roots.empty();
  }
  return state_.children.add({spawn_child(home(), std::move(setup)), server, std::move(key),
                              who != nullptr ? isolation_key(*server, *who) : user, user});
}

void supervisor::on(const release_child& release) {
  if (auto* const record = state_.children.release(release.child, release.session))
    retire_if_unused(*record);
}

/// A session's calls are in the child's mailbox before its release is here, so none is lost.
void supervisor::retire_if_unused(child_record& record) {
  if (record.grants == 0 && !record.probing && !record.holds_tasks &&
      !std::exchange(record.retired, true))
    tell(record.child, retire{});
}

void supervisor::on(child_changed changed) {
  auto* const record = state_.children.find(changed.child);
  if (record == nullptr)
    return;
  if (record->state == child_state::failed && changed.state == child_state::starting &&
      !record->probing && state_.catalog->servers.contains(record->server->id))
    ++state_.notes[record->server->id].restarts;
  record->state = changed.state;
  record->has_open_breaker = changed.has_open_breaker;
  record->process = changed.process;
  state_.survey_is_due = true;
  const auto server = record->server;
  if (changed.state == child_state::ended || changed.state == child_state::failed)
    drop_if_orphaned({server->id, record->scope});
  if (changed.state == child_state::ended) {
    finish_examination(*record, {.problem = failure{failure_code::child_unavailable,
                                                    server->entry.name + " was stopped", true}});
    const auto claim = record->claim;
    state_.children.erase(changed.child);
    if (claim)
      release_if_unused(*claim);
    return;
  }
  if (record->retired || record->probing || !state_.catalog->servers.contains(server->id))
    return;
  // What a server says under a login is for that user alone.
  if (const listing_key login{server->id, record->principal}; state_.logins.contains(login)) {
    if (changed.problem)
      state_.login_problems.insert_or_assign(login, std::move(*changed.problem));
    else if (changed.state == child_state::running)
      state_.login_problems.erase(login);
    return;
  }
  auto& notes = state_.notes[server->id];
  if (changed.problem || (changed.state == child_state::running && !notes.problem_is_partial)) {
    notes.problem = std::move(changed.problem);
    notes.problem_is_partial = false;
  }
}

void supervisor::on(const child_idle& idle) {
  for (const auto holder : state_.children.holders_of(idle.child))
    if (const auto session = state_.sessions.find(holder); session != state_.sessions.end())
      tell(session->second, idle);
}

void supervisor::on(const tasks_held& held) {
  auto* const record = state_.children.find(held.child);
  if (record == nullptr)
    return;
  const auto& server = *record->server;
  const auto current = state_.catalog->servers.find(server.id);
  record->holds_tasks = held.any && server.entry.settings.isolation != isolation_mode::session &&
                        current != state_.catalog->servers.end() &&
                        current->second->revision == server.revision;
  retire_if_unused(*record);
}

/// A session that has released the child may still have calls there, so all are told.
void supervisor::on(const child_faulted& faulted) {
  for (const auto& [id, session] : state_.sessions)
    tell(session, faulted);
}

// -- Probes ---------------------------------------------------------------------------------------

void supervisor::want_probe(const std::string& server) {
  auto& notes = state_.notes[server];
  notes.problem.reset();
  notes.awaited_until = now() + limits::readiness_wait;
  state_.probes.want({server});
  state_.cluster.unlisted.erase(server);
  state_.survey_is_due = true;
}

void supervisor::start_probes() {
  while (const auto probe = state_.probes.start_next(now()))
    start_probe(*probe);
  wake_by(state_.probes.next_change(now()));
}

void supervisor::start_probe(const listing_key& probe) {
  const auto found = state_.catalog->servers.find(probe.server);
  const auto server = found != state_.catalog->servers.end() ? found->second : nullptr;
  const bool is_needless =
      !server || state_.stopping ||
      (probe.scope.empty() ? state_.cluster.unlisted.erase(probe.server) > 0 && is_listed(*server)
                           : !state_.logins.contains(probe) ||
                                 server->entry.settings.isolation == isolation_mode::shared);
  if (is_needless) {
    state_.probes.on_finished(probe);
    return state_.probes.forget(probe);
  }
  const auto place = is_member() ? place_probe(*server, probe.scope) : placement{};
  if (!is_probed_here(probe, place))
    return;
  if (auto problem =
          probe.scope.empty() ? std::nullopt : lack_of_confinement(*server, probe.scope)) {
    state_.probes.on_finished(probe);
    return note_login_probe(probe, {.problem = std::move(problem)});
  }
  auto& record = child_for(server, nullptr, probe.scope);
  note_placement(record, place);
  record.probing = record.reading = true;
  tell(record.child, read_lists{});
}

} // namespace fleetgate
