#pragma once

#include "adapters/io/channel.hpp"
#include "messages/limits.hpp"
#include "messages/wire/rpc_message.hpp"

#include <functional>
#include <list>
#include <string>

namespace fleetgate {

/// Checks a server's large texts off the loop, where each would hold up all other calls, and keeps
/// what follows one in order. Its handlers must keep the queue's owner alive.
class text_queue {
public:
  explicit text_queue(io_context& io) : io_(io) {}

  [[nodiscard]] bool is_empty() const { return waiting_.empty(); }
  [[nodiscard]] std::size_t size_bytes() const { return size_bytes_; }

  /// Nearly every text is read at once, by its link.
  [[nodiscard]] bool must_take(std::string_view text) const {
    return !is_empty() || text.size() > limits::large_message_bytes;
  }

  /// Calls `visit` with each of its messages.
  void add(std::string text, std::function<void(parsed_message)> visit);

  /// Calls `next` once the queue, which has a text now, is empty. It may add more.
  void when_empty(std::function<void()> next) { next_ = std::move(next); }

private:
  struct entry {
    std::string text;
    std::function<void(parsed_message)> visit;
  };

  void read_next();

  io_context& io_;
  std::list<entry> waiting_;
  std::size_t size_bytes_ = 0;
  std::function<void()> next_;
};

} // namespace fleetgate
