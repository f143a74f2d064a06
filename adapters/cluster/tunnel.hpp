#pragma once

#include "adapters/cluster/frames.hpp"
#include "adapters/io/channel.hpp"
#include "messages/limits.hpp"

namespace fleetgate::cluster {

/// One end of the connection between a session and another node's child. Each has its own, so that
/// a large result holds up no other, and its end ends the grant.
template <class Outgoing>
class tunnel {
public:
  void attach(channel_ptr stream) { stream_ = std::move(stream); }

  /// Null before `attach` and after `close`.
  [[nodiscard]] channel* stream() const { return stream_.get(); }

  template <class Message>
  void send(const Message& message) {
    static_assert(boost::mp11::mp_contains<Outgoing, Message>::value);
    if (!stream_)
      return;
    splice frame;
    frames::write(frame, boost::mp11::mp_find<Outgoing, Message>::value);
    frames::write(frame, message);
    frames::write(stream_->output(), frame.size());
    stream_->output() << frame;
  }

  /// Calls `on_frame` with the text of each that is whole.
  void feed(std::string_view data, std::invocable<std::string_view> auto&& on_frame) {
    silent_beats_ = 0;
    append_arriving(arrived_, data, 2 * limits::result_bytes);
    std::string_view rest = arrived_;
    while (stream_ && rest.size() >= sizeof(frames::word)) {
      const auto size = frames::reader{rest, {}, {}}.read<std::size_t>();
      if (size > 2 * limits::result_bytes)
        throw std::runtime_error{"another node has sent a frame that is too large"};
      if (rest.size() - sizeof(frames::word) < size)
        break;
      on_frame(rest.substr(sizeof(frames::word), size));
      rest.remove_prefix(sizeof(frames::word) + size);
    }
    // A new string, so that the room for a large frame is given back.
    if (rest.size() != arrived_.size())
      std::string{rest}.swap(arrived_);
  }

  /// To be called every `limits::tunnel_heartbeat`. Returns whether the other end is still there.
  bool beat() {
    send(heartbeat{});
    return ++silent_beats_ <= 3;
  }

  void flush() {
    if (stream_)
      stream_->flush();
  }

  void close() {
    flush();
    if (const auto stream = std::exchange(stream_, nullptr))
      stream->close();
  }

private:
  channel_ptr stream_;
  std::string arrived_;
  int silent_beats_ = 0;
};

} // namespace fleetgate::cluster
