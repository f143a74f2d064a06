#pragma once

#include "adapters/io/channel.hpp"
#include "adapters/telemetry/loop_gauge.hpp"
#include "messages/loop.hpp"

#include <functional>
#include <memory>

namespace fleetgate {

/// A loop in real time: one thread that runs I/O handlers, timers and ready actors in turn.
class event_loop final : public loop {
public:
  explicit event_loop(caf::actor_system& system, journal* listener = nullptr);
  ~event_loop() override;

  io_context& io() { return *io_; }

  [[nodiscard]] const loop_gauge& gauge() const { return gauge_; }

  [[noreturn]] void run();

  /// For work that must be done before any actor runs.
  void run_io_until(const bool& is_done);

  /// Calls `handler` on the loop at each SIGINT, SIGTERM or SIGHUP.
  void on_stop_signal(std::function<void()> handler);

private:
  void report_fault(std::string_view what) override;
  void hand_over(caf::resumable* actor) override;
  [[nodiscard]] time_point read_clock() const override;
  void run_handlers();

  std::unique_ptr<io_context> io_;
  loop_gauge gauge_;
};

} // namespace fleetgate
