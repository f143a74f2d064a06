#pragma once

#include "messages/inspection_messages.hpp"
#include "messages/limits.hpp"

#include <boost/describe.hpp>

#include <optional>
#include <string>
#include <vector>

namespace fleetgate {

/// What has happened to an actor, for an operator who asks.
class history {
public:
  void note(std::string message, time_point now) {
    if (events_.size() == limits::recent_events)
      events_.erase(events_.begin());
    events_.push_back({now, std::move(message)});
  }

  void note_failure(const failure& problem, time_point now) {
    last_error_ = problem;
    note(problem.message, now);
  }

  /// The next start is then a restart.
  void expect_restart() { is_down_ = true; }

  void note_start(time_point now) {
    const bool is_restart = std::exchange(is_down_, false);
    restarts_ += is_restart ? 1 : 0;
    note(is_restart ? "restarts" : "starts", now);
  }

  [[nodiscard]] const std::optional<failure>& last_error() const { return last_error_; }

  /// `status` with what this knows.
  [[nodiscard]] actor_status report(actor_status status) const {
    status.restarts = restarts_;
    status.last_error = last_error_;
    status.events = events_;
    return status;
  }

private:
  std::vector<actor_event> events_;
  std::optional<failure> last_error_;
  std::uint64_t restarts_ = 0;
  bool is_down_ = false;

  BOOST_DESCRIBE_CLASS(history, (), (), (), (events_, last_error_, restarts_, is_down_))
};

} // namespace fleetgate
