#pragma once

#include "messages/time.hpp"

#include <any>
#include <atomic>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace fleetgate {

/// One message that a fleet actor handled, and all that came of it. The same state, message and
/// time always give the same step, which is what a replay checks.
struct step {
  /// A message and its receiver, or a state and the actor that was spawned with it.
  struct output {
    std::uint64_t actor = 0;
    std::any value;
  };

  /// The step that this thread is taking, if a journal is listening.
  static inline thread_local step* current = nullptr;

  std::uint64_t take = 0;
  std::uint64_t actor = 0;
  time_point time;
  /// What the actor was before, in its first step of a take. Otherwise empty.
  std::any state;
  std::any message;

  std::vector<output> sent;
  std::vector<output> spawned;
  /// The earliest `wake_up` that it asked for.
  time_point wake_by = never;
  /// What the handler threw.
  std::optional<std::string> fault;
  /// The fault was thrown in the handler's place.
  bool fault_was_injected = false;
  /// What it sends is noted and not delivered.
  bool is_muted = false;
};

/// Hears the steps of all actors on the loops that it is given to. It records in *takes*: stretches
/// in which no step is missed.
class journal {
public:
  virtual ~journal() = default;

  /// The number of the present take, or 0 between takes.
  [[nodiscard]] std::uint64_t take() const { return take_.load(std::memory_order_relaxed); }

  /// Comes before the handler. A simulation can inject a fault here, and a replay mute the step.
  virtual void on_begin(step& /*next*/) {}

  /// Comes on the actor's thread.
  virtual void on_end(step done) = 0;

protected:
  void begin_take() { take_ = ++takes_; }
  void end_take() { take_ = 0; }

private:
  std::atomic<std::uint64_t> take_ = 0;
  std::uint64_t takes_ = 0;
};

} // namespace fleetgate
