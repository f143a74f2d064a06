#include "adapters/io/backlog.hpp"

#include "messages/limits.hpp"

#include <utility>

namespace fleetgate {

void backlog_account::enforce_backlog_limits() {
  if (may_be_cut_ && counted_bytes_ > limits::connection_backlog_bytes)
    cut_off();
  while (total_bytes > limits::node_backlog_bytes && !laggards().empty())
    laggards().front()->cut_off();
}

void backlog_account::note_reading() {
  if (place_)
    laggards().splice(laggards().end(), laggards(), *place_);
}

void backlog_account::recount(std::size_t held) {
  total_bytes += held - std::exchange(counted_bytes_, held);
  const bool lags = may_be_cut_ && held > limits::small_message_bytes;
  if (place_ && !lags) {
    laggards().erase(*place_);
    place_.reset();
  } else if (!place_ && lags) {
    place_ = laggards().insert(laggards().end(), this);
  }
}

backlog_account::account_list& backlog_account::laggards() {
  thread_local account_list all;
  return all;
}

} // namespace fleetgate
