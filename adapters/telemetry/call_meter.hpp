#pragma once

#include "messages/audit_entry.hpp"
#include "messages/time.hpp"

#include <array>
#include <deque>
#include <map>
#include <unordered_map>

namespace fleetgate {

/// How long calls took.
struct call_histogram {
  /// In microseconds. One more bucket takes the rest.
  static constexpr auto bounds = std::to_array<std::int64_t>(
      {250, 1'000, 2'500, 5'000, 10'000, 25'000, 50'000, 100'000, 250'000, 500'000, 1'000'000,
       2'500'000, 10'000'000, 60'000'000, 300'000'000});

  std::array<std::uint64_t, bounds.size() + 1> buckets{};
  std::uint64_t count = 0;
  std::int64_t sum = 0;
  std::int64_t longest = 0;

  void add(std::int64_t microseconds);

  /// In microseconds, as though calls were spread evenly over their bucket.
  [[nodiscard]] double quantile(double share) const;
};

struct call_step {
  time_point begins;
  call_histogram times;
  std::uint64_t errors = 0;
};

struct server_calls {
  std::map<std::string, std::uint64_t> outcomes;
  call_histogram times;
  /// Those of the last `limits::stats_time` that had calls.
  std::deque<call_step> steps;
};

/// Counts calls for each server.
class call_meter {
public:
  void add(const audit_entry& call, time_point now);

  /// The empty id has the calls that reached no server.
  [[nodiscard]] const server_calls& of(const std::string& server) const;

private:
  std::unordered_map<std::string, server_calls> servers_;
};

/// Whether a call with this outcome has failed.
bool is_error_outcome(std::string_view outcome);

} // namespace fleetgate
