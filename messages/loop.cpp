#include "messages/loop.hpp"

#include "messages/actor.hpp"
#include "messages/text.hpp"

namespace fleetgate {

void loop::exec_later(caf::resumable* actor) {
  if (is_current())
    make_ready(actor);
  else
    hand_over(actor);
}

loop::timer_table::iterator loop::add_timer(time_point due, caf::weak_actor_ptr actor) {
  return timers_.emplace(due, std::move(actor));
}

void loop::cancel_timer(timer_table::iterator timer) {
  timers_.erase(timer);
}

failure loop::note_fault(const std::exception& fault) {
  const auto what = printable(fault.what(), 300);
  if (auto* const taken = step::current; taken != nullptr && !taken->fault)
    taken->fault = what;
  report_fault(what);
  return {failure_code::internal_error, "Fleetgate met a fault of its own: " + what, false, true};
}

std::uint64_t loop::next_actor_id() {
  return system().next_actor_id();
}

time_point loop::next_timer() const {
  return timers_.empty() ? never : timers_.begin()->first;
}

void loop::advance_to(time_point time) {
  now_ = time;
  has_slept_ = false;
  while (next_timer() <= now_) {
    const auto owner = timers_.begin()->second.lock();
    timers_.erase(timers_.begin());
    if (!owner)
      continue;
    dynamic_cast<alarm&>(*owner->get()).forget();
    tell(caf::actor_cast<accepts<wake_up>>(owner), wake_up{});
  }
}

void loop::run_ready_actors() {
  constexpr int actors_a_turn = 1024;
  constexpr std::size_t messages_an_actor = 256;
  for (int budget = actors_a_turn; budget > 0 && !ready_.empty(); --budget)
    run_actor(0, messages_an_actor);
}

void loop::run_actor(std::size_t place, std::size_t messages) {
  auto* const actor = std::exchange(ready_[place], ready_.front());
  ready_.pop_front();
  if (actor->resume(this, messages) == caf::resumable::resume_later)
    ready_.push_back(actor);
  else
    intrusive_ptr_release(actor);
}

} // namespace fleetgate
