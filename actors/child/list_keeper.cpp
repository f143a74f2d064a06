#include "actors/child/list_keeper.hpp"

#include <algorithm>

namespace fleetgate {

void list_keeper::begin(const server_traits& traits, time_point now) {
  open_round();
  reader_.emplace(traits, now);
}

lists_read list_keeper::finish(time_point now) {
  const auto reader = std::exchange(reader_, std::nullopt).value();
  earliest_ = now + limits::relist_pause;
  const auto& problem = reader.problem();
  const bool may_pass = problem && (problem->retryable || problem->delivered);
  // Not sooner, so that a health check fits in between.
  retry_pause_ = may_pass ? std::clamp<milliseconds>(2 * retry_pause_, limits::health_silence,
                                                     limits::probe_longest_pause)
                          : milliseconds{};
  retry_at_ = may_pass ? now + retry_pause_ : never;
  return {
      .lists = reader.lists(), .problem = reader.problem(), .requested = rounds_.back().requested};
}

std::optional<lists_read> list_keeper::abandon(const failure& problem) {
  if (std::exchange(reader_, std::nullopt)) {
    // What was asked for since joins the round that has failed.
    auto& failed = rounds_.back();
    failed.requested |= std::exchange(requested_, false);
    std::ranges::move(std::exchange(waiting_, {}), std::back_inserter(failed.waiting));
    wanted_ = changed_ = false;
  } else if (requested_ || changed_) {
    open_round();
  } else {
    return std::nullopt;
  }
  return lists_read{.problem = problem, .requested = rounds_.back().requested};
}

bool list_keeper::await_change(const session_handle& session) {
  auto* waiting = changed_ ? &waiting_ : nullptr;
  for (auto newest = rounds_.rbegin(); waiting == nullptr && newest != rounds_.rend(); ++newest)
    if (newest->follows_change)
      waiting = &newest->waiting;
  if (waiting == nullptr || std::ranges::find(*waiting, session) != waiting->end())
    return false;
  waiting->push_back(session);
  return true;
}

std::vector<session_handle> list_keeper::on_settled() {
  auto waiting = std::move(rounds_.front().waiting);
  rounds_.pop_front();
  return waiting;
}

void list_keeper::open_round() {
  wanted_ = false;
  rounds_.push_back({std::exchange(requested_, false), std::exchange(changed_, false),
                     std::exchange(waiting_, {})});
}

} // namespace fleetgate
