#include "messages/fleet_actor.hpp"

#include "messages/type_name.hpp"

#include <algorithm>

namespace fleetgate {

void message_count::report(actor_status& status, bool with_events) const {
  status.messages = count_;
  if (!with_events)
    return status.events.clear();
  std::vector<actor_event> events;
  for (auto number = count_ - std::min<std::uint64_t>(count_, recent_.size()); number < count_;
       ++number) {
    const auto& [type, time] = recent_.at(number % recent_.size());
    events.push_back({time, "got " + type_name(*type)});
  }
  events.insert(events.end(), status.events.begin(), status.events.end());
  std::ranges::stable_sort(events, {}, &actor_event::time);
  status.events = std::move(events);
}

} // namespace fleetgate
