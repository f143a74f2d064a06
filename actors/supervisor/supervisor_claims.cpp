#include "actors/supervisor/supervisor_actor.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace fleetgate {
namespace {

/// Whether this node may start what is so placed, without asking anyone.
bool is_own_place(const supervisor_state& state, const placement& place) {
  return place.how == placement::kind::anywhere || place.node == state.policy.node ||
         (place.how == placement::kind::claimed && state.cluster.held.contains(place.claim));
}

bool has_held_claim(const cluster_state& cluster, const child_record& record) {
  return record.claim && cluster.held.contains(*record.claim);
}

} // namespace

// -- Children -------------------------------------------------------------------------------------

/// If not, the need has been passed on or refused, or waits for a claim.
bool supervisor::runs_here(const waiting_need& wanted, const placement& place) {
  if (is_own_place(state_, place))
    return true;
  const auto& cluster = state_.cluster;
  const auto known = cluster.holders.find(place.claim);
  if (place.how == placement::kind::fixed)
    pass_on(wanted.need, place.node);
  else if (!wanted.is_members && known != cluster.holders.end() &&
           known->second != state_.policy.node)
    pass_on(wanted.need, known->second);
  else
    ask_for_claim(place.claim).needs.push_back(wanted);
  return false;
}

void supervisor::pass_on(const need_child& need, const std::string& holder) const {
  tell(state_.adapters.cluster, reach_child{need, holder, state_.catalog->stamp.number});
}

void supervisor::on(const member_needs_child& request) {
  state_.sessions.emplace(request.need.session.id(), request.need.session);
  if (!is_early(request.generation, request))
    provide_child({request.need, true});
}

// -- Probes ---------------------------------------------------------------------------------------

/// If not, the probe counts as running until the claim is settled, or another node has answered.
bool supervisor::is_probed_here(const listing_key& probe, const placement& place) {
  if (is_own_place(state_, place))
    return true;
  if (place.how == placement::kind::fixed)
    delegate({probe}, place.node);
  else
    ask_for_claim(place.claim).probe = probe;
  return false;
}

void supervisor::delegate(const probe_for_member& order, const std::string& holder) const {
  tell(state_.adapters.cluster,
       delegate_probe{{order.probe, order.restarts, state_.catalog->stamp.number}, holder});
}

void supervisor::on(const member_probed& answer) {
  if (is_early(answer.order.generation, answer))
    return;
  if (!answer.order.restarts)
    return end_probe_elsewhere(answer);
  const auto& server = answer.order.probe.server;
  if (answer.problem)
    state_.notes[server].problem = answer.problem;
  const auto awaits_it = [&](const open_refresh& refresh) {
    return refresh.members_awaited > 0 && refresh.servers.contains(server);
  };
  if (const auto refresh = std::ranges::find_if(state_.refreshes, awaits_it);
      refresh != state_.refreshes.end())
    --refresh->members_awaited;
}

void supervisor::end_probe_elsewhere(const member_probed& answer) {
  const auto& probe = answer.order.probe;
  state_.probes.on_finished(probe);
  state_.survey_is_due = true;
  if (!probe.scope.empty())
    return note_login_probe(probe, {.problem = answer.problem});
  auto& notes = state_.notes[probe.server];
  notes.problem = answer.problem;
  notes.problem_is_partial = answer.is_partial;
  if (answer.problem)
    state_.probes.retry_later(probe, now());
  else
    state_.probes.forget(probe);
}

// -- Claims ---------------------------------------------------------------------------------------

open_claim& supervisor::ask_for_claim(const listing_key& claim) {
  const auto [open, is_new] = state_.cluster.asked.try_emplace(claim);
  if (is_new)
    tell(state_.adapters.cluster, take_claim{claim});
  return open->second;
}

void supervisor::on(const claim_settled& settled) {
  const auto& [claim, holder, problem] = settled;
  const auto open = state_.cluster.asked.extract(claim);
  if (!open)
    return;
  const bool is_mine = holder == state_.policy.node;
  if (is_mine)
    state_.cluster.held.insert(claim);
  for (const auto& wanted : open.mapped().needs) {
    if (!state_.sessions.contains(wanted.need.session.id()))
      continue;
    if (is_mine)
      provide_child(wanted);
    else if (!problem && !wanted.is_members)
      pass_on(wanted.need, holder);
    else
      turn_down(wanted.need,
                problem.value_or(failure{failure_code::child_unavailable,
                                         "The server has just moved to another node", true}));
  }
  if (const auto& probe = open.mapped().probe) {
    if (is_mine)
      start_probe(*probe);
    else if (problem)
      end_probe_elsewhere({{*probe}, problem});
    else
      delegate({*probe}, holder);
  }
  if (is_mine)
    release_if_unused(claim);
}

void supervisor::note_placement(child_record& record, const placement& place) const {
  if (place.how == placement::kind::anywhere || record.claim)
    return;
  record.claim = place.claim;
  if (place.how == placement::kind::fixed)
    tell(state_.adapters.cluster, show_claim{place.claim});
  else if (must_be_alone(record))
    tell(record.child, claim_holds{state_.cluster.held_until.value_or(now())});
}

/// A child with no state can have a claim too, from its probe.
bool supervisor::must_be_alone(const child_record& record) const {
  return may_have_state(*state_.catalog, *record.server, record.principal);
}

void supervisor::on(claim_holds renewed) {
  state_.cluster.held_until = renewed.until;
  for (const auto* const record : state_.children.all())
    if (has_held_claim(state_.cluster, *record))
      tell(record->child, claim_holds{must_be_alone(*record) ? renewed.until : never});
}

/// Only once the child has ended, so that its successor elsewhere never runs beside it.
void supervisor::release_if_unused(const listing_key& claim) {
  const auto uses_it = [&](const child_record* record) { return record->claim == claim; };
  if (state_.cluster.asked.contains(claim) ||
      std::ranges::any_of(state_.children.of_server(claim.server), uses_it))
    return;
  state_.cluster.held.erase(claim);
  tell(state_.adapters.cluster, release_claim{claim});
}

void supervisor::on(claims_lost /*notice*/) {
  if (!state_.cluster.held.empty())
    state_.past.note("lost its claims", now());
  for (auto* const record : state_.children.all()) {
    if (!has_held_claim(state_.cluster, *record))
      continue;
    if (!must_be_alone(*record)) {
      tell(record->child, claim_holds{never});
      continue;
    }
    record->retired = true;
    const failure problem{failure_code::child_unavailable,
                          fmt::format("{} was stopped, as its node has lost touch with etcd",
                                      record->server->entry.name)};
    for (const auto holder : state_.children.holders_of(record->child))
      if (const auto session = state_.sessions.find(holder); session != state_.sessions.end())
        tell(session->second, child_faulted{record->child, problem});
    on(child_idle{record->child});
    tell(record->child, retire{now()});
  }
  state_.cluster.held.clear();
}

void supervisor::on(const claims_changed& changed) {
  state_.survey_is_due = true;
  for (const auto& [claim, holder] : changed.holders) {
    if (holder.empty())
      state_.cluster.holders.erase(claim);
    else
      state_.cluster.holders[claim] = holder;
  }
}

std::map<std::string, std::size_t> supervisor::nodes_of(const registration& server) const {
  std::map<std::string, std::size_t> nodes;
  const auto& holders = state_.cluster.holders;
  for (auto next = holders.lower_bound({server.id, ""});
       next != holders.end() && next->first.server == server.id; ++next)
    if (serves_calls(server, next->first))
      ++nodes[next->second];
  return nodes;
}

/// Whether another node runs a child of this private scope.
bool supervisor::is_fed_elsewhere(const listing_key& key) const {
  const auto& holders = state_.cluster.holders;
  for (auto next = holders.lower_bound(key);
       next != holders.end() && next->first.server == key.server &&
       next->first.scope.starts_with(key.scope);
       ++next)
    if (next->second != state_.policy.node)
      return true;
  return false;
}

} // namespace fleetgate
