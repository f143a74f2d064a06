#include "adapters/io/private_loop.hpp"

#include <boost/asio/io_context.hpp>

namespace fleetgate {

private_loop::private_loop() : io_(std::make_unique<io_context>()) {
  // Work on another thread does not count, and the loop would stop while it waits for that.
  io_->get_executor().on_work_started();
}

private_loop::~private_loop() = default;

void private_loop::catch_up() {
  io_->poll();
}

void private_loop::run_one() {
  io_->run_one();
}

} // namespace fleetgate
