#include "adapters/telemetry/call_meter.hpp"

#include "messages/limits.hpp"

#include <algorithm>

namespace fleetgate {

void call_histogram::add(std::int64_t microseconds) {
  ++buckets[static_cast<std::size_t>(std::ranges::lower_bound(bounds, microseconds) -
                                     bounds.begin())];
  ++count;
  sum += microseconds;
  longest = std::max(longest, microseconds);
}

double call_histogram::quantile(double share) const {
  auto rank = share * static_cast<double>(count);
  for (std::size_t bucket = 0; bucket < buckets.size(); ++bucket) {
    const auto inside = static_cast<double>(buckets[bucket]);
    if (inside > 0 && rank <= inside) {
      const auto least = bucket == 0 ? 0 : bounds[bucket - 1];
      const auto most = bucket < bounds.size() ? std::min(bounds[bucket], longest) : longest;
      return static_cast<double>(least) + (static_cast<double>(most - least) * rank / inside);
    }
    rank -= inside;
  }
  return 0;
}

void call_meter::add(const audit_entry& call, time_point now) {
  // Servers that register themselves can come and go under ever new names.
  if (servers_.size() >= limits::metered_servers && !servers_.contains(call.server))
    servers_.erase(std::ranges::min_element(
        servers_, {}, [](const auto& known) { return known.second.steps.back().begins; }));
  auto& [outcomes, times, steps] = servers_[call.server];
  ++outcomes[call.outcome];
  times.add(call.microseconds);
  if (steps.empty() || now >= steps.back().begins + limits::stats_step) {
    steps.push_back({now - (now.time_since_epoch() % limits::stats_step)});
    while (steps.front().begins < now - limits::stats_time)
      steps.pop_front();
  }
  steps.back().times.add(call.microseconds);
  steps.back().errors += is_error_outcome(call.outcome) ? 1U : 0U;
}

const server_calls& call_meter::of(const std::string& server) const {
  static const server_calls none;
  const auto found = servers_.find(server);
  return found == servers_.end() ? none : found->second;
}

bool is_error_outcome(std::string_view outcome) {
  return outcome != "ok" && outcome != "input-required" && outcome != "cancelled" &&
         outcome != "not-sent";
}

} // namespace fleetgate
