#pragma once

#include "messages/session_messages.hpp"
#include "messages/time.hpp"

#include <boost/describe.hpp>

#include <map>
#include <vector>

namespace fleetgate {

/// A message, and whose it is.
struct delivery {
  client_handle client;
  to_client message;
};

/// All that a session sends its client passes here. It holds what has no stream to go on, and for a
/// legacy HTTP client numbers and keeps events, so that a broken stream can be resumed.
class outbox {
public:
  /// The stream of messages that belong to no request.
  static constexpr std::uint64_t standing = 0;

  outbox() = default;
  explicit outbox(bool is_resumable) : is_resumable_(is_resumable) {}

  /// Whether this can go straight to the exchange that it names. Nearly every answer can.
  [[nodiscard]] bool passes(const to_client& message) const {
    return message.exchange != standing &&
           (!is_resumable_ || (message.last && !streams_.contains(message.exchange)));
  }

  /// Takes a message that does not pass.
  std::vector<delivery> send(const exchange& to, to_client message, time_point now);

  /// Makes `reader` the reader of the standing stream, or of the one that `last_event` names.
  std::vector<delivery> open(const exchange& reader, std::string_view last_event);

  /// Returns whether the stream can still be resumed.
  bool on_dropped(std::uint64_t reader);

  [[nodiscard]] bool has_standing_reader() const {
    const auto found = streams_.find(standing);
    return found != streams_.end() && found->second.reader.client;
  }

  [[nodiscard]] bool has_begun(std::uint64_t number) const { return streams_.contains(number); }

  /// Forgets ended streams that have had their time. Returns when to call it next.
  time_point expire(time_point now);

  std::vector<delivery> close();

private:
  struct stream {
    /// Its client is null while nobody reads.
    exchange reader;
    std::vector<to_client> events;
    /// Events are numbered from 1. These count the ones that were ever added, and sent.
    std::uint64_t added = 0;
    std::uint64_t sent = 0;
    time_point ended = never;

    BOOST_DESCRIBE_CLASS(stream, (), (reader, events, added, sent, ended), (), ())
  };

  void send_unsent(std::uint64_t number, stream& kept, std::vector<delivery>& deliveries) const;
  void forget_oldest_ended(std::uint64_t newest);

  bool is_resumable_ = false;
  std::map<std::uint64_t, stream> streams_;

  BOOST_DESCRIBE_CLASS(outbox, (), (), (), (is_resumable_, streams_))
};

} // namespace fleetgate
