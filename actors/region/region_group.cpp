#include "actors/region/region_group.hpp"

#include "actors/region/reconcile.hpp"

#include <fmt/format.h>

namespace fleetgate {

region_group::region_group(birth origin, group_state state)
  : fleet_actor(origin, std::move(state)) {}

void region_group::on(const region_reported& report) {
  auto& current = state_.current;
  state_.policy = report.policy;
  state_.heard_at = now();
  state_.heard_time = report.said.seen;
  const bool is_first = !current.content;
  adopt(report.said.content ? reconcile(current, report.said, report.policy.linger) : region{});
  if (is_first || state_.forget_at == never)
    current.seen = report.said.seen;
  plan_ageing();
  tell(state_.graph, region_changed{current, wall_clock(), true});
}

void region_group::on(wake_up /*notice*/) {
  const auto& current = state_.current;
  if (!current.content)
    return;
  const auto& [lifetime, linger] = state_.policy;
  auto next = now() < state_.forget_at ? *current.content : region{};
  if (state_.forget_at == never && lifetime && now() >= state_.heard_at + lifetime.value()) {
    next.absence = fmt::format("nothing was heard of it for {:g} s",
                               std::chrono::duration<double>{lifetime.value()}.count());
    next.turn_stale(current.seen);
  } else if (state_.forget_at == never) {
    forget_before(next, wall_clock() - linger.count());
  }
  if (adopt(std::move(next)))
    tell(state_.graph, region_changed{current, wall_clock()});
  plan_ageing();
}

bool region_group::adopt(region next) {
  auto& content = state_.current.content;
  if (next.absence.empty()) {
    state_.forget_at = never;
  } else if (state_.forget_at == never) {
    state_.forget_at = now() + limits::away_source_time;
    state_.past.note("is away: " + next.absence, now());
  }
  const bool is_empty = next == region{};
  if (content ? *content == next : is_empty)
    return false;
  content = is_empty ? nullptr : std::make_shared<const region>(std::move(next));
  return true;
}

void region_group::plan_ageing() {
  const auto& content = state_.current.content;
  const auto& [lifetime, linger] = state_.policy;
  if (!content || !content->absence.empty())
    return wake_by(state_.forget_at);
  if (lifetime)
    wake_by(state_.heard_at + *lifetime);
  if (const auto oldest = stalest(*content))
    wake_by(now() + linger + milliseconds{*oldest + 1 - wall_clock()});
}

wall_ms region_group::wall_clock() const {
  return state_.heard_time + ((now() - state_.heard_at) / milliseconds{1});
}

/// The graph counts its reports.
void region_group::turn_down(const region_reported& /*report*/, const failure& /*problem*/) {
  tell(state_.graph, region_changed{state_.current, wall_clock(), true});
}

/// A region is replaced whole or not at all, so there is nothing to mend.
void region_group::recover(const failure& problem) {
  state_.past.note_failure(problem, now());
  wake_by(now() + limits::fault_pause);
}

actor_status region_group::status() const {
  const auto& content = state_.current.content;
  return state_.past.report({.label = state_.current.name,
                             .state = content && !content->absence.empty() ? "away" : "running"});
}

} // namespace fleetgate
