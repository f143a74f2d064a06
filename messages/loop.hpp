#pragma once

#include "messages/failure.hpp"
#include "messages/journal.hpp"
#include "messages/time.hpp"

#include <caf/actor_control_block.hpp>
#include <caf/execution_unit.hpp>
#include <caf/resumable.hpp>

#include <deque>
#include <exception>
#include <map>
#include <string_view>
#include <utility>

namespace fleetgate {

/// The home of some actors: one thread's queue of ready actors, their timers and their time. The
/// runtime drives it between I/O handlers; a test steps it by hand, in virtual time.
class loop : public caf::execution_unit {
public:
  using timer_table = std::multimap<time_point, caf::weak_actor_ptr>;

  explicit loop(caf::actor_system& system, journal* listener = nullptr)
    : execution_unit(&system), listener_(listener) {}

  /// Who hears its actors' steps, if anyone.
  [[nodiscard]] journal* listener() const { return listener_; }

  /// Whether this thread is running this loop.
  [[nodiscard]] bool is_current() const { return current == this; }

  /// The time at which this turn began.
  [[nodiscard]] time_point now() const {
    if (std::exchange(has_slept_, false))
      now_ = read_clock();
    return now_;
  }

  /// May be called from any thread.
  void exec_later(caf::resumable* actor) final;

  /// Sends `wake_up` to `actor` at `due`, and forgets the timer.
  timer_table::iterator add_timer(time_point due, caf::weak_actor_ptr actor);
  void cancel_timer(timer_table::iterator timer);

  /// Makes a fault in an actor known, and gives the failure that its callers get.
  failure note_fault(const std::exception& fault);

  /// A replay gives actors the ids that they had, and each `start_up` when it came.
  virtual std::uint64_t next_actor_id();
  [[nodiscard]] virtual bool starts_actors() const { return true; }

protected:
  virtual void report_fault(std::string_view what) = 0;

  /// Must lead to `make_ready(actor)` on the loop's own thread.
  virtual void hand_over(caf::resumable* actor) = 0;

  [[nodiscard]] virtual time_point read_clock() const { return now_; }

  /// An I/O handler runs straight from the wait, so the time is read again when it first asks.
  void before_sleep() { has_slept_ = true; }

  static void set_current(const loop* running) { current = running; }
  void make_ready(caf::resumable* actor) { ready_.push_back(actor); }
  [[nodiscard]] bool has_ready_actors() const { return !ready_.empty(); }
  [[nodiscard]] std::size_t ready_actors() const { return ready_.size(); }
  void set_time(time_point time) { now_ = time; }
  [[nodiscard]] time_point next_timer() const;

  /// Sets the time, and fires the timers that are due.
  void advance_to(time_point time);

  /// Runs a bounded number of them, so that actors that keep each other busy cannot starve I/O.
  void run_ready_actors();

  /// Lets the actor at this place among the ready ones handle up to so many messages.
  void run_actor(std::size_t place, std::size_t messages);

private:
  static inline thread_local const loop* current = nullptr;

  journal* listener_;
  std::deque<caf::resumable*> ready_;
  timer_table timers_;
  mutable time_point now_;
  mutable bool has_slept_ = false;
};

} // namespace fleetgate
