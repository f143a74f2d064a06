#pragma once

#include "messages/limits.hpp"

#include <boost/describe.hpp>

#include <algorithm>
#include <cstdint>
#include <utility>

namespace fleetgate {

/// Finds a process that hangs while it has nothing to do. Many servers cannot answer while they
/// work, so a question counts as missed only if the server was idle for all of its time.
class health_check {
public:
  enum class verdict : std::uint8_t { wait, ask, hung };

  [[nodiscard]] time_point due() const { return std::max(due_, respite_); }
  [[nodiscard]] bool has_missed() const { return misses_ > 0; }

  /// Any message shows that it lives.
  void on_heard(time_point now) {
    due_ = now + limits::health_silence;
    misses_ = 0;
    is_asking_ = has_had_respite_ = false;
  }

  void on_busy() { is_asking_ = false; }

  /// A server may not hear of a cancellation until it is done, so it keeps that call's time. It
  /// gets that once until it is heard again, or callers that keep giving up would keep a hung one
  /// alive.
  void on_withdrawn(time_point deadline) {
    if (!std::exchange(has_had_respite_, true))
      respite_ = std::max(respite_, deadline);
  }

  verdict while_idle(time_point now) {
    if (now < due())
      return verdict::wait;
    if (std::exchange(is_asking_, true) && ++misses_ >= limits::health_attempts)
      return verdict::hung;
    due_ = now + limits::health_wait;
    return verdict::ask;
  }

private:
  time_point due_ = never;
  time_point respite_;
  int misses_ = 0;
  bool is_asking_ = false;
  bool has_had_respite_ = false;

  BOOST_DESCRIBE_CLASS(health_check, (), (), (),
                       (due_, respite_, misses_, is_asking_, has_had_respite_))
};

} // namespace fleetgate
