#pragma once

#include "tests/support/fakes.hpp"

#include <doctest/doctest.h>

#include <string>

namespace fleetgate::testing {

/// A loop in virtual time, which runs only when the test says so.
class stepped_loop final : public loop {
public:
  using loop::loop;

  /// Runs until no actor has anything to do.
  void settle() {
    set_current(this);
    while (has_ready_actors())
      run_ready_actors();
    set_current(nullptr);
  }

  void pass(milliseconds duration) {
    const auto end = now() + duration;
    for (settle(); next_timer() <= end; settle())
      advance_to(next_timer());
    advance_to(end);
  }

  /// Runs its actors as if on another loop's thread.
  void run_on(const loop& other) {
    set_current(&other);
    run_ready_actors();
  }

  static constexpr std::string_view injected = "injected by the test";

private:
  void report_fault(std::string_view what) override { CHECK(what == injected); }
  void hand_over(caf::resumable* actor) override { make_ready(actor); }
};

} // namespace fleetgate::testing
