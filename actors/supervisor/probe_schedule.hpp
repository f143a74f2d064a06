#pragma once

#include "messages/catalog.hpp"
#include "messages/time.hpp"

#include <boost/describe.hpp>

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>

namespace fleetgate {

/// Decides when each server is probed, for the common scope and under each login: a few at a time,
/// in order, and again after a failure.
class probe_schedule {
public:
  /// Asks for a probe that begins after now.
  void want(const listing_key& probe);

  /// The next whose turn has come. It then counts as running.
  std::optional<listing_key> start_next(time_point now);

  void on_finished(const listing_key& probe);

  /// Asks for another probe after a pause that grows until `forget`.
  void retry_later(const listing_key& probe, time_point now);

  /// Drops any retry, for a server that has listed or has gone.
  void forget(const listing_key& probe);

  [[nodiscard]] bool is_queued(const listing_key& probe) const { return queued_.contains(probe); }

  [[nodiscard]] bool has_queue() const { return !queued_.empty(); }

  /// Whether any probe of it waits for its turn, or runs.
  [[nodiscard]] bool is_pending(const std::string& server) const;

  [[nodiscard]] bool is_running(const listing_key& probe) const { return running_.contains(probe); }

  /// When `start_next` could next give more, without any other call.
  [[nodiscard]] time_point next_change(time_point now) const;

private:
  struct retry {
    milliseconds pause{};
    time_point due = never;

    BOOST_DESCRIBE_CLASS(retry, (), (pause, due), (), ())
  };

  std::deque<listing_key> queue_;
  std::set<listing_key> queued_;
  /// When each one's turn ends.
  std::map<listing_key, time_point> running_;
  std::map<listing_key, retry> retries_;

  BOOST_DESCRIBE_CLASS(probe_schedule, (), (), (), (queue_, queued_, running_, retries_))
};

} // namespace fleetgate
