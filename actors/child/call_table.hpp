#pragma once

#include "messages/child_messages.hpp"

#include <boost/describe.hpp>

#include <concepts>
#include <map>
#include <optional>
#include <set>
#include <vector>

namespace fleetgate {

struct open_call {
  start_call order;
  time_point deadline = never;
  /// Whether the server may have seen it.
  bool sent = false;
  /// The handshake under which it was sent.
  std::uint64_t greeting = 0;
  /// A call that met a forgotten session is sent once more, and no more than that.
  bool resent = false;
  time_point sent_at = never;
  /// Set by the table.
  std::uint64_t turn = 0;
  std::size_t request_bytes = 0;
};
BOOST_DESCRIBE_STRUCT(open_call, (),
                      (order, deadline, sent, greeting, resent, sent_at, turn, request_bytes))

/// One child's calls, queued or sent, by their ids at the server. Sessions take turns in the queue:
/// each one's calls keep their order, and one that has queued many cannot hold up the others.
class call_table {
public:
  [[nodiscard]] bool empty() const { return queued_.empty() && sent_.empty(); }
  [[nodiscard]] bool has_sent() const { return !sent_.empty(); }
  [[nodiscard]] bool has_queued() const { return !queued_.empty(); }

  [[nodiscard]] std::size_t size() const { return queued_.size() + sent_.size(); }

  void enqueue(std::uint64_t id, open_call call);

  /// The call that is last in line, if the table is over its limits. That is the newest call of
  /// the session that has queued the most.
  std::optional<open_call> take_excess();

  [[nodiscard]] const std::pair<const std::uint64_t, open_call>& next_queued() const {
    return *queued_.find(line_.begin()->second);
  }

  /// Marks the next queued call as sent, if fewer than `concurrency` are.
  std::pair<const std::uint64_t, open_call>* send_next(std::size_t concurrency);

  /// A call that has been sent.
  [[nodiscard]] const open_call* find(std::uint64_t id) const;
  open_call* find(std::uint64_t id);

  std::optional<open_call> take(std::uint64_t id);

  /// The ids of the calls, sent ones first, of which `chosen` holds.
  [[nodiscard]] std::vector<std::uint64_t>
  select(std::predicate<const open_call&> auto&& chosen) const {
    std::vector<std::uint64_t> ids;
    for (const auto* calls : {&sent_, &queued_})
      for (const auto& [id, call] : *calls)
        if (chosen(call))
          ids.push_back(id);
    return ids;
  }

  [[nodiscard]] time_point next_deadline() const;

private:
  std::map<std::uint64_t, open_call> queued_;
  std::map<std::uint64_t, open_call> sent_;
  /// The turn and the id of each queued call.
  std::set<std::pair<std::uint64_t, std::uint64_t>> line_;
  /// The last turn that each session was given, by actor id, while there is a line.
  std::map<std::uint64_t, std::uint64_t> last_turns_;
  std::size_t request_bytes_ = 0;

  BOOST_DESCRIBE_CLASS(call_table, (), (), (), (queued_, sent_, line_, last_turns_, request_bytes_))
};

} // namespace fleetgate
