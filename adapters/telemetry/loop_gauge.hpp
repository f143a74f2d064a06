#pragma once

#include "messages/time.hpp"

#include <algorithm>
#include <atomic>

namespace fleetgate {

/// Times a loop's turns. The loop writes, and any thread may read.
class loop_gauge {
public:
  void begin_turn(time_point now) { began_.store(now, relaxed); }

  void end_turn(time_point now) {
    if (const auto age = now - minute_began_.load(relaxed); age >= minute) {
      earlier_.store(age < 2 * minute ? longest_.load(relaxed) : duration{}, relaxed);
      longest_.store({}, relaxed);
      minute_began_.store(now, relaxed);
    }
    longest_.store(std::max(longest_.load(relaxed), now - std::min(began_.load(relaxed), now)),
                   relaxed);
    began_.store(never, relaxed);
  }

  /// Of the last minute or two, with a turn that has not ended.
  [[nodiscard]] time_point::duration longest_turn(time_point now) const {
    const auto age = now - minute_began_.load(relaxed);
    return std::max({now - std::min(began_.load(relaxed), now),
                     age < 2 * minute ? longest_.load(relaxed) : duration{},
                     age < minute ? earlier_.load(relaxed) : duration{}});
  }

private:
  using duration = time_point::duration;
  static constexpr auto relaxed = std::memory_order_relaxed;
  static constexpr seconds minute{60};

  std::atomic<time_point> began_{never};
  std::atomic<time_point> minute_began_;
  std::atomic<duration> longest_{duration{}};
  std::atomic<duration> earlier_{duration{}};
};

} // namespace fleetgate
