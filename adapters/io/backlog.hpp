#pragma once

#include <cstddef>
#include <list>
#include <optional>

namespace fleetgate {

/// Counts what one peer has left unread against the limits for it and for all. When all have left
/// too much, the peer that has read nothing for longest is cut off, and not the next to be sent to.
class backlog_account {
public:
  /// A server's pipe is counted but never cut, as the server would die of another peer's fault.
  explicit backlog_account(bool may_be_cut) : may_be_cut_(may_be_cut) {}
  backlog_account(const backlog_account&) = delete;
  backlog_account& operator=(const backlog_account&) = delete;

  /// Of all this thread's peers.
  static std::size_t total() { return total_bytes; }

protected:
  virtual ~backlog_account() { count_backlog(0); }

  /// Must count a backlog of 0.
  virtual void cut_off() = 0;

  /// `held` includes what has been sent of a write that is not yet over.
  void count_backlog(std::size_t held) {
    if (held != counted_bytes_)
      recount(held);
  }

  void note_reading();

  /// May cut off this peer, and others.
  void enforce_backlog_limits();

private:
  using account_list = std::list<backlog_account*>;

  void recount(std::size_t held);

  static inline thread_local std::size_t total_bytes = 0;
  /// Those with a large backlog, in the order in which they last read.
  static account_list& laggards();

  bool may_be_cut_;
  std::size_t counted_bytes_ = 0;
  std::optional<account_list::iterator> place_;
};

} // namespace fleetgate
