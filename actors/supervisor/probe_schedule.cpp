#include "actors/supervisor/probe_schedule.hpp"

#include "messages/limits.hpp"

#include <algorithm>

namespace fleetgate {

void probe_schedule::want(const listing_key& probe) {
  if (const auto planned = retries_.find(probe); planned != retries_.end())
    planned->second.due = never;
  if (queued_.insert(probe).second)
    queue_.push_back(probe);
}

std::optional<listing_key> probe_schedule::start_next(time_point now) {
  for (const auto& [probe, planned] : retries_)
    if (planned.due <= now)
      want(probe);
  const auto in_turn = static_cast<std::size_t>(
      std::ranges::count_if(running_, [&](const auto& turn) { return turn.second > now; }));
  if (in_turn >= limits::concurrent_probes ||
      running_.size() >= limits::concurrent_probes + limits::slow_probes)
    return std::nullopt;
  const auto next = std::ranges::find_if(
      queue_, [&](const listing_key& probe) { return !running_.contains(probe); });
  if (next == queue_.end())
    return std::nullopt;
  auto probe = std::move(*next);
  queue_.erase(next);
  queued_.erase(probe);
  running_.emplace(probe, now + limits::probe_turn);
  return probe;
}

void probe_schedule::on_finished(const listing_key& probe) {
  running_.erase(probe);
}

void probe_schedule::retry_later(const listing_key& probe, time_point now) {
  auto& planned = retries_[probe];
  planned.pause = std::clamp<milliseconds>(2 * planned.pause, limits::probe_first_pause,
                                           limits::probe_longest_pause);
  planned.due = now + planned.pause;
}

void probe_schedule::forget(const listing_key& probe) {
  retries_.erase(probe);
}

bool probe_schedule::is_pending(const std::string& server) const {
  const auto queued = queued_.lower_bound({server, ""});
  const auto running = running_.lower_bound({server, ""});
  return (queued != queued_.end() && queued->server == server) ||
         (running != running_.end() && running->first.server == server);
}

time_point probe_schedule::next_change(time_point now) const {
  auto earliest = never;
  for (const auto& [probe, planned] : retries_)
    earliest = std::min(earliest, planned.due);
  for (const auto& [probe, turn_ends] : running_)
    if (!queue_.empty() && turn_ends > now)
      earliest = std::min(earliest, turn_ends);
  return earliest;
}

} // namespace fleetgate
