#pragma once

#include <chrono>
#include <cstddef>
#include <map>
#include <span>

#include <sys/types.h>

namespace fleetgate::bench {

/// Meters a gateway, which is the first process, and its helpers. It throws if the gateway has
/// gone, but a helper may end, and then no longer counts.
class process_meter {
public:
  explicit process_meter(std::span<const pid_t> processes);

  /// The user and system time that all their threads have had since the meter was made.
  [[nodiscard]] std::chrono::nanoseconds processor_time() const;

  /// A helper counts without its mapped files, as it mostly shares them with the gateway.
  [[nodiscard]] std::size_t resident_bytes() const;

private:
  pid_t gateway_;
  std::map<pid_t, std::chrono::nanoseconds> used_at_start_;
};

} // namespace fleetgate::bench
