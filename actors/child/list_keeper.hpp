#pragma once

#include "actors/child/list_reader.hpp"
#include "messages/interfaces.hpp"

#include <boost/describe.hpp>

#include <deque>
#include <optional>
#include <utility>
#include <vector>

namespace fleetgate {

/// Decides when a server's lists are read, and knows which sessions wait to see the result.
class list_keeper {
public:
  /// The supervisor has asked.
  void request() { requested_ = wanted_ = true; }

  [[nodiscard]] bool is_requested() const { return requested_; }

  /// Whether all readings are published. One that is due to an announced change does not count, as
  /// a server may announce without end.
  [[nodiscard]] bool is_published() const { return rounds_.empty() && (!wanted_ || changed_); }

  /// The server has started, or may have changed its lists unheard.
  void doubt() { wanted_ = true; }

  /// The server has said that its lists changed.
  void on_change_notice() { wanted_ = changed_ = true; }

  /// When `begin` should next be called.
  [[nodiscard]] time_point next_reading() const {
    if (reader_)
      return never;
    return wanted_ ? earliest_ : retry_at_;
  }

  void begin(const server_traits& traits, time_point now);

  /// The reading that is under way, if any.
  list_reader* reader() { return reader_ ? &*reader_ : nullptr; }

  /// Ends the reading, and gives the report for the supervisor.
  lists_read finish(time_point now);

  /// The server has gone. Gives a report if anyone waits for one.
  std::optional<lists_read> abandon(const failure& problem);

  /// If an announced change is not yet published, notes that `session` is to hear when it is.
  bool await_change(const session_handle& session);

  /// The supervisor has published the oldest report. Gives the sessions that waited for it.
  std::vector<session_handle> on_settled();

private:
  /// One reading, from its start until it is published.
  struct round {
    bool requested = false;
    bool follows_change = false;
    std::vector<session_handle> waiting;

    BOOST_DESCRIBE_CLASS(round, (), (requested, follows_change, waiting), (), ())
  };

  void open_round();

  bool wanted_ = false;
  bool requested_ = false;
  bool changed_ = false;
  std::vector<session_handle> waiting_;
  time_point earliest_;
  /// When a reading that failed on its way is tried again.
  time_point retry_at_ = never;
  milliseconds retry_pause_{};
  std::optional<list_reader> reader_;
  /// Oldest first. The last belongs to `reader_`, if there is one.
  std::deque<round> rounds_;

  BOOST_DESCRIBE_CLASS(list_keeper, (), (), (),
                       (wanted_, requested_, changed_, waiting_, earliest_, retry_at_, retry_pause_,
                        reader_, rounds_))
};

} // namespace fleetgate
