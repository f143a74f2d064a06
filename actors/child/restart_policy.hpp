#pragma once

#include "messages/limits.hpp"

#include <boost/describe.hpp>

#include <algorithm>
#include <cstdint>
#include <vector>

namespace fleetgate {

/// Decides when a crashed child starts again: ever later, and rarely once it keeps crashing.
class restart_policy {
public:
  /// The earliest next start.
  [[nodiscard]] time_point due() const { return due_; }
  [[nodiscard]] bool is_parked() const { return is_parked_; }

  /// `seed` keeps children that crashed together from starting together.
  void on_crash(time_point now, std::uint64_t seed, bool may_park) {
    const auto lasted = now - due_;
    std::erase_if(crashes_, [&](time_point crash) { return now - crash > limits::restart_window; });
    if (crashes_.empty())
      pause_ = {};
    if (may_park || crashes_.empty())
      crashes_.push_back(now);
    is_parked_ =
        crashes_.size() > limits::restarts || (is_parked_ && lasted < limits::mended_after);
    // Jitter adds up to a quarter.
    pause_ = std::clamp<milliseconds>(2 * pause_, limits::restart_first_pause,
                                      limits::restart_longest_pause * 4 / 5);
    const auto pause = is_parked_ ? limits::parked_pause : pause_;
    due_ = now + pause + pause * (scramble(seed + (++count_ << 32U)) % 250) / 1000;
  }

private:
  /// Fibonacci hashing: the high bits of the product spread even neighbouring numbers.
  static std::int64_t scramble(std::uint64_t number) {
    return static_cast<std::int64_t>((number * 0x9e3779b97f4a7c15U) >> 40U);
  }

  std::vector<time_point> crashes_;
  std::uint64_t count_ = 0;
  milliseconds pause_{};
  time_point due_;
  bool is_parked_ = false;

  BOOST_DESCRIBE_CLASS(restart_policy, (), (), (), (crashes_, count_, pause_, due_, is_parked_))
};

} // namespace fleetgate
