#pragma once

#include "messages/loop.hpp"
#include "tests/simulation/ledger.hpp"

#include <functional>
#include <map>
#include <random>

namespace fleetgate::simulation {

/// The seed's choices. The engine's numbers are the same everywhere; the standard distributions'
/// are not.
class dice {
public:
  explicit dice(std::uint64_t seed) : engine_(seed) {}

  std::size_t below(std::size_t count) { return engine_() % count; }
  bool one_in(std::size_t count) { return below(count) == 0; }

  milliseconds up_to(milliseconds longest) {
    return milliseconds{below(static_cast<std::size_t>(longest.count()) + 1)};
  }

  auto& pick(auto& range) {
    return *std::next(range.begin(), static_cast<std::ptrdiff_t>(below(range.size())));
  }

private:
  std::mt19937_64 engine_;
};

/// Virtual time, in which the seed chooses who runs next, one message at a time.
class world final : public loop {
public:
  world(caf::actor_system& system, journal& listener, std::uint64_t seed)
    : loop(system, &listener), chance(seed) {
    set_current(this);
    // Code may take the clock's zero for "long ago".
    set_time(time_point{} + std::chrono::hours{1});
  }
  ~world() override { set_current(nullptr); }

  dice chance;
  ledger books;
  bool has_faults = true;

  /// Whether a fault strikes now.
  bool strikes(std::size_t one_in) { return has_faults && chance.one_in(one_in); }

  /// Often none, so that things also happen in the same instant.
  milliseconds latency() {
    return chance.one_in(2) ? milliseconds{} : chance.up_to(milliseconds{40});
  }

  void at(time_point due, std::function<void()> action) { agenda_.emplace(due, std::move(action)); }
  void after(milliseconds delay, std::function<void()> action) {
    at(now() + delay, std::move(action));
  }

  void pass(milliseconds duration) {
    const auto end = now() + duration;
    for (std::size_t turns = 0; books.is_sound(); ++turns) {
      const auto next_event = agenda_.empty() ? never : agenda_.begin()->first;
      if (next_event <= now() && (!has_ready_actors() || chance.one_in(4)))
        agenda_.extract(agenda_.begin()).mapped()();
      else if (has_ready_actors())
        run_actor(chance.below(ready_actors()), 1);
      else if (const auto next = std::min(next_event, next_timer()); next <= end)
        advance_to(std::max(next, now()));
      else
        return advance_to(end);
      books.expect(turns < 10'000'000, "the actors keep each other busy for ever");
    }
  }

  /// What the injected faults throw.
  static constexpr std::string_view injected = "injected by the simulation";

private:
  void hand_over(caf::resumable* actor) override { make_ready(actor); }

  void report_fault(std::string_view what) override {
    books.expect(what == injected, "an actor threw: {}", what);
  }

  std::multimap<time_point, std::function<void()>> agenda_;
};

} // namespace fleetgate::simulation
