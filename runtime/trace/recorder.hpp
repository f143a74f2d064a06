#pragma once

#include "adapters/io/channel.hpp"
#include "messages/caller.hpp"
#include "messages/interfaces.hpp"
#include "messages/loop.hpp"

#include <mutex>
#include <vector>

namespace fleetgate::trace {

struct trace_order {
  verified_caller caller;
  /// An HTTP connection whose request has been read. Any byte on it asks for the trace's end.
  channel_ptr stream;
  bool with_payloads = false;
};

/// Records a running node, for one reader at a time. An actor only queues its step; another thread
/// writes it. When the queue is full, the take ends, and the next begins once there is room.
class recorder final : public journal {
public:
  /// `home` is the loop that `io` and the stream belong to. These three are called on it.
  void start(loop& home, io_context& io, const supervisor_handle& supervisor, trace_order order);
  /// The node is stopping.
  void stop() { is_stopping_ = true; }
  [[nodiscard]] bool is_busy() const { return is_busy_; }

private:
  class recording;

  struct batch {
    std::vector<step> steps;
    /// The take ended after these, as the queue was full.
    bool overflowed = false;
  };

  void on_end(step done) override;
  void resume();
  batch drain(bool is_last);

  bool is_busy_ = false;
  bool is_stopping_ = false;

  std::mutex mutex_;
  batch queued_;
  std::size_t queued_bytes_ = 0;
};

} // namespace fleetgate::trace
