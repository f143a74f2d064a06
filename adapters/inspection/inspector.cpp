#include "adapters/inspection/inspector.hpp"

#include "messages/actor.hpp"
#include "messages/control_messages.hpp"

#include <unordered_map>

namespace fleetgate {
namespace {

/// It lives for as long as an actor that it has asked holds the question.
class census : public actor<census, status_reader_handle> {
public:
  census(birth origin, take_census order) : actor(origin), order_(std::move(order)) {}

  void on(start_up /*order*/) {
    for (const auto& [member, kind, parent] : std::exchange(order_.roll, {})) {
      awaited_.emplace(member.id(), actors_.size());
      actors_.push_back(
          {.id = member.id(), .parent = parent, .kind = kind, .state = "unresponsive"});
      tell(member, inspect{self(), order_.with_events});
    }
    wake_by(now() + limits::census_wait);
  }

  void on(actor_status status) {
    auto& entry = actors_.at(awaited_.extract(status.id).mapped());
    status.parent = entry.parent;
    status.kind = entry.kind;
    entry = std::move(status);
    if (awaited_.empty())
      on(wake_up{});
  }

  void on(wake_up /*notice*/) {
    if (order_.from)
      tell(std::exchange(order_.from, nullptr), control_reply{actor_report{actors_, now()}});
  }

private:
  take_census order_;
  std::vector<actor_status> actors_;
  /// From an actor's id to its place in `actors_`.
  std::unordered_map<std::uint64_t, std::size_t> awaited_;
};

class inspector : public actor<inspector, inspector_handle> {
public:
  explicit inspector(birth origin) : actor(origin) {}

  void on(take_census order) { fleetgate::spawn<census>(home(), std::move(order)); }
};

} // namespace

inspector_handle spawn_inspector(loop& home) {
  return spawn<inspector>(home);
}

} // namespace fleetgate
