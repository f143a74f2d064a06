#include "adapters/io/backlog.hpp"

#include "messages/limits.hpp"

#include <utility>

namespace fleetgate {

void backlog_account::enforce_backlog_limits() {
  if (counted_bytes_ > limits::connection_backlog_bytes)
    cut_off();
  while (total_bytes > limits::node_backlog_bytes && !laggards().empty())
    laggards().front()->cut_off();
}

void backlog_account::recount(std::size_t unsent) {
  const auto before = std::exchange(counted_bytes_, unsent);
  total_bytes += unsent - before;
  if (place_ && unsent < before) {
    laggards().erase(*place_);
    place_.reset();
  }
  if (!place_ && unsent > limits::small_message_bytes)
    place_ = laggards().insert(laggards().end(), this);
}

backlog_account::account_list& backlog_account::laggards() {
  thread_local account_list all;
  return all;
}

} // namespace fleetgate
