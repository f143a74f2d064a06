#include "actors/generation/generation.hpp"

#include "actors/generation/definition_changes.hpp"
#include "actors/generation/generation_actor.hpp"
#include "actors/generation/view_builder.hpp"

#include <fmt/format.h>

namespace fleetgate {

generation_handle spawn_generation(loop& home, snapshot_ptr catalog) {
  return spawn<generation>(home, generation_state{.catalog = std::move(catalog)});
}

generation_handle spawn_generation(loop& home, blueprint plan, supervisor_handle supervisor) {
  return spawn<generation>(home, generation_state{std::move(plan), std::move(supervisor)});
}

void generation::on(start_up /*order*/) {
  if (auto plan = std::exchange(state_.plan, std::nullopt)) {
    const auto base = plan->base;
    state_.catalog = build_candidate(std::move(*plan));
    candidate_built built{.candidate = state_.catalog,
                          .changes = definition_changes(*base, *state_.catalog)};
    tell(std::exchange(state_.supervisor, nullptr), std::move(built));
  }
}

void generation::on(const need_view& request) {
  const auto& catalog = *state_.catalog;
  if (!state_.varying)
    state_.varying = varying_part(catalog);
  const auto rights = access::of(catalog.profiles, request.who.caller);
  auto& view = state_.views[{rights.key(), select_listings(*state_.varying, request.who)}];
  if (!view)
    view = build_view(catalog, select_listings(catalog, request.who), rights);
  tell(request.session, view_ready{request.ticket, view});
}

void generation::turn_down(start_up /*order*/, const failure& problem) {
  tell(std::exchange(state_.supervisor, nullptr), candidate_built{.problem = problem});
}

void generation::turn_down(const need_view& request, const failure& problem) {
  tell(request.session, view_failed{request.ticket, problem});
}

/// The snapshot cannot change, so only the views can be wrong.
void generation::recover(const failure& problem) {
  state_.past.note_failure(problem, now());
  state_.views.clear();
}

actor_status generation::status() const {
  if (!state_.catalog)
    return state_.past.report({.state = "failed"});
  return state_.past.report(
      {.label = fmt::format("number {}, {} servers", state_.catalog->stamp.number,
                            state_.catalog->servers.size()),
       .state = "running"});
}

} // namespace fleetgate
