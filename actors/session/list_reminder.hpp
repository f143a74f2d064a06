#pragma once

#include "messages/limits.hpp"
#include "messages/time.hpp"

#include <boost/describe.hpp>

namespace fleetgate {

/// Remembers that a client has yet to list its tools after a load, and so may have missed the
/// notice.
class list_reminder {
public:
  [[nodiscard]] bool is_pending() const { return is_pending_; }

  void on_notice(time_point now) {
    is_pending_ = true;
    repeats_ = 0;
    last_sent_ = now;
  }

  void on_listed() { is_pending_ = false; }

  /// Whether to repeat the notice with this call. Some clients ignore them all, so there are few.
  bool repeats_at(time_point now) {
    if (!is_pending_ || repeats_ == limits::list_reminders ||
        now < last_sent_ + limits::reminder_pause)
      return false;
    ++repeats_;
    last_sent_ = now;
    return true;
  }

private:
  bool is_pending_ = false;
  int repeats_ = 0;
  time_point last_sent_;

  BOOST_DESCRIBE_CLASS(list_reminder, (), (), (), (is_pending_, repeats_, last_sent_))
};

} // namespace fleetgate
