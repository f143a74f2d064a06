#pragma once

#include "adapters/system/descriptor.hpp"
#include "messages/bytes.hpp"
#include "messages/time.hpp"

#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace boost::asio {
class io_context;
} // namespace boost::asio

namespace fleetgate {

using io_context = boost::asio::io_context;

/// A socket, a TLS stream or a pipe that never blocks the loop. It keeps Asio, which is slow to
/// compile, out of the code that speaks protocols.
///
/// Handlers are only ever called from the loop, never from inside a method. They are dropped when
/// the channel ends, so they may own the channel's owner.
class channel {
public:
  using bytes_handler = std::function<void(std::string_view)>;
  /// Gets the error, or nothing if the peer closed in good order.
  using end_handler = std::function<void(const std::string& error)>;

  virtual ~channel() = default;

  /// Begins to read, or gives a channel that is reading to new handlers.
  virtual void read(bytes_handler on_bytes, end_handler on_end) = 0;

  /// Reads no more after the read that is under way, until `resume`.
  virtual void pause() = 0;
  virtual void resume() = 0;

  /// What the next `flush` sends. Writing many messages and flushing once saves system calls.
  virtual splice& output() = 0;

  /// Ends the channel if the peer leaves more unread than the limits allow.
  virtual void flush() = 0;

  /// The bytes that the kernel has not yet taken.
  [[nodiscard]] virtual std::size_t backlog() const = 0;

  /// Sends the end of the stream after all the output, and goes on reading.
  virtual void finish() = 0;

  /// Drops the handlers and any backlog, and closes at once.
  virtual void close() = 0;
};

using channel_ptr = std::shared_ptr<channel>;

channel_ptr open_pipe(io_context& io, descriptor end);

void after(io_context& io, milliseconds delay, std::function<void()> action);

/// Runs `work`, which may block, on a thread of its own, and then `done` on the loop. Only `done`
/// may hold actor handles.
void offload(io_context& io, std::function<void()> work, std::function<void()> done);

} // namespace fleetgate
