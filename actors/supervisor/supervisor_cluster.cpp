#include "actors/generation/generation.hpp"
#include "actors/supervisor/supervisor_actor.hpp"
#include "messages/overloaded.hpp"

#include <algorithm>

namespace fleetgate {

void supervisor::on(cluster_changed changed) {
  const auto before = std::exchange(state_.cluster.view, std::move(changed.view));
  const auto& view = state_.cluster.view;
  state_.survey_is_due = true;
  if (view.problem && !before.problem)
    state_.past.note_failure(*view.problem, now());
  // Their renewals went to other nodes, unheard.
  if (before.problem && !view.problem)
    for (const auto& [id, server] : state_.catalog->servers)
      renew_lease(id);
  if (!std::ranges::includes(view.members, before.members)) {
    state_.orphans_due = std::min(state_.orphans_due, now() + limits::orphan_grace);
    wake_by(state_.orphans_due);
  }
  resume_early();
}

void supervisor::on(const lease_renewed& renewed) {
  if (state_.catalog->servers.contains(renewed.server))
    renew_lease(renewed.server);
}

// -- Generations of other nodes -------------------------------------------------------------------

void supervisor::on(const catalog_arrived& arrived) {
  if (arrived.catalog == state_.catalog || !state_.adapters.host)
    return;
  const auto before = state_.catalog;
  state_.last_number = std::max(state_.last_number, arrived.catalog->stamp.number);
  state_.survey_is_due = true;
  publish(arrived.catalog, spawn_generation(background_, arrived.catalog));
  follow_servers(*before);
  follow_listings(*before);
  settle_logins_made_elsewhere();
  resume_early();
}

void supervisor::follow_servers(const snapshot& before) {
  auto& unlisted = state_.cluster.unlisted;
  std::erase_if(unlisted, [&](const auto& id) { return !state_.catalog->servers.contains(id); });
  for (const auto& [id, server] : state_.catalog->servers) {
    const auto old = before.servers.find(id);
    const bool is_new = old == before.servers.end() || old->second->revision != server->revision;
    if (is_new)
      renew_lease(id);
    else if (before.find_listing({id, ""}) == state_.catalog->find_listing({id, ""}))
      continue;
    state_.notes[id].problem.reset();
    state_.probes.forget({id});
    if (is_listed(*server)) {
      if (!state_.probes.is_queued({id}))
        unlisted.erase(id);
    } else if (!state_.probes.is_pending(id)) {
      unlisted.insert(id);
      state_.probes.retry_later({id}, now());
    }
  }
}

/// What is private is private by how it differs from the wider scope, which may have changed. And
/// another node may have taken a listing for an orphan.
void supervisor::follow_listings(const snapshot& before) {
  const auto& after = *state_.catalog;
  for (auto* const record : state_.children.all()) {
    const listing_key key{record->server->id, record->scope};
    if (key.scope.empty() || record->retired || record->reading ||
        record->state != child_state::running)
      continue;
    if (before.listing_for(key.wider()) != after.listing_for(key.wider()) ||
        (before.find_listing(key) && !after.find_listing(key))) {
      record->reading = true;
      tell(record->child, read_lists{});
    }
  }
}

void supervisor::settle_logins_made_elsewhere() {
  std::erase_if(state_.cluster.new_logins, [&](const listing_key& login) {
    const auto listed = state_.catalog->listing_for(login);
    const bool is_settled =
        !state_.logins.contains(login) || !listed || !listed->traits.awaits_login;
    if (is_settled)
      settle_login({login});
    return is_settled;
  });
}

// -- Requests of other nodes ----------------------------------------------------------------------

/// Keeps the message if its sender has seen a generation that is still on its way here.
bool supervisor::is_early(std::uint64_t generation, decltype(early_message::message) message) {
  if (generation <= state_.catalog->stamp.number || state_.cluster.view.problem)
    return false;
  state_.cluster.early.push_back({generation, std::move(message)});
  return true;
}

void supervisor::resume_early() {
  for (const auto& early : std::exchange(state_.cluster.early, {})) {
    if (is_early(early.generation, early.message))
      continue;
    std::visit(overloaded{[this](const member_needs_child& request) {
                            if (state_.sessions.contains(request.need.session.id()))
                              on(request);
                          },
                          [this](const auto& other) { on(other); }},
               early.message);
  }
}

std::optional<failure> supervisor::serve_member(const probe_for_member& order,
                                                const control_request& request,
                                                const access& rights) {
  if (is_early(order.generation, request))
    return std::nullopt;
  const auto& [id, user] = order.probe;
  if (!state_.catalog->servers.contains(id))
    return failure{failure_code::not_found, "The server has just been removed"};
  if (order.restarts)
    restart_children(id);
  else if (user.empty())
    want_probe(id);
  else
    state_.probes.want(order.probe);
  state_.refreshes.push_back(
      {request.from, {id}, {id}, state_.catalog->stamp.digest, rights, user, 0, order});
  return std::nullopt;
}

} // namespace fleetgate
