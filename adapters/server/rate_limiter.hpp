#pragma once

#include "messages/time.hpp"

#include <algorithm>
#include <string>
#include <unordered_map>

namespace fleetgate {

/// Gives each principal so many calls a minute, which it may also spend at once.
class rate_limiter {
public:
  /// Takes `calls` from the allowance and gives zero, or gives how long to wait for them.
  milliseconds take(const std::string& principal, std::size_t per_minute, std::size_t calls,
                    time_point now) {
    constexpr std::chrono::nanoseconds minute = std::chrono::minutes{1};
    auto& paid_until = paid_until_[principal];
    const auto owed = std::max(paid_until, now) + (minute / static_cast<std::int64_t>(per_minute) *
                                                   static_cast<std::int64_t>(calls));
    if (owed > now + minute)
      return std::chrono::ceil<milliseconds>(owed - now - minute);
    paid_until = owed;
    return {};
  }

  void forget_rested(time_point now) {
    std::erase_if(paid_until_, [&](const auto& entry) { return entry.second <= now; });
  }

private:
  /// When each one's allowance is whole again.
  std::unordered_map<std::string, time_point> paid_until_;
};

} // namespace fleetgate
