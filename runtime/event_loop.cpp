#include "runtime/event_loop.hpp"

#include "messages/text.hpp"

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/signal_set.hpp>
#include <spdlog/spdlog.h>

namespace fleetgate {
namespace {

namespace asio = boost::asio;
using std::chrono::steady_clock;

void await_signal(const std::shared_ptr<asio::signal_set>& signals, std::function<void()> handler) {
  signals->async_wait([signals, handler = std::move(handler)](auto, int) {
    handler();
    await_signal(signals, handler);
  });
}

} // namespace

event_loop::event_loop(caf::actor_system& system, journal* listener)
  : loop(system, listener), io_(std::make_unique<io_context>(1)) {}

event_loop::~event_loop() = default;

void event_loop::run() {
  set_current(this);
  [[maybe_unused]] const auto keep_running = asio::make_work_guard(*io_);
  while (true) {
    try {
      run_handlers();
    } catch (const std::exception& fault) {
      report_fault(fault.what());
    }
    advance_to(read_clock());
    run_ready_actors();
    gauge_.end_turn(read_clock());
  }
}

void event_loop::run_io_until(const bool& is_done) {
  [[maybe_unused]] const auto keep_running = asio::make_work_guard(*io_);
  while (!is_done)
    io_->run_one();
}

time_point event_loop::read_clock() const {
  return steady_clock::now();
}

void event_loop::run_handlers() {
  const bool has_slept = !has_ready_actors();
  if (has_slept) {
    before_sleep();
    if (next_timer() == never)
      io_->run_one();
    else
      io_->run_one_until(next_timer());
  }
  // If the handler that ended the sleep has asked for the time, that is when the turn began.
  const auto began = has_slept ? now() : read_clock();
  gauge_.begin_turn(began);
  // Bounded, so that neither a flood nor one large payload can starve actors and timers.
  constexpr std::chrono::microseconds longest_polling{500};
  while (io_->poll_one() > 0 && read_clock() < began + longest_polling) {
  }
}

void event_loop::on_stop_signal(std::function<void()> handler) {
  await_signal(std::make_shared<asio::signal_set>(*io_, SIGINT, SIGTERM, SIGHUP),
               std::move(handler));
}

void event_loop::report_fault(std::string_view what) {
  spdlog::error("internal fault: {}", printable(what, 500));
}

void event_loop::hand_over(caf::resumable* actor) {
  asio::post(*io_, [this, actor] { make_ready(actor); });
}

} // namespace fleetgate
