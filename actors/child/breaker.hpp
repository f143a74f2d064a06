#pragma once

#include "messages/limits.hpp"

#include <boost/describe.hpp>

#include <algorithm>
#include <utility>

namespace fleetgate {

/// Spares callers the wait for a server whose calls keep failing on the way or timing out.
class breaker {
public:
  [[nodiscard]] bool is_open() const { return failures_ == limits::breaker_failures; }
  [[nodiscard]] bool admits(time_point now) const { return !is_open() || now >= next_trial_; }
  [[nodiscard]] time_point next_trial() const { return next_trial_; }

  /// While it is open, this call is the trial. One that hangs does not keep the next from coming.
  void on_admitted(time_point now) {
    if (is_open())
      next_trial_ = now + limits::breaker_pause;
  }

  /// The server has answered, with whatever. Returns whether that closed the breaker.
  bool on_success() { return std::exchange(failures_, 0) == limits::breaker_failures; }

  /// Returns whether that opened the breaker.
  bool on_failure(time_point now) {
    const bool was_open = is_open();
    failures_ = std::min(failures_ + 1, limits::breaker_failures);
    next_trial_ = now + limits::breaker_pause;
    return is_open() && !was_open;
  }

private:
  /// In a row.
  int failures_ = 0;
  time_point next_trial_;

  BOOST_DESCRIBE_CLASS(breaker, (), (), (), (failures_, next_trial_))
};

} // namespace fleetgate
