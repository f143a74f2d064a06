#include "adapters/inspection/inspector.hpp"

#include "messages/actor.hpp"
#include "messages/control_messages.hpp"
#include "messages/text.hpp"

#include <fmt/format.h>

#include <unordered_map>

namespace fleetgate {
namespace {

class census : public actor<census, status_reader_handle> {
public:
  census(birth origin, take_census order) : actor(origin), order_(std::move(order)) {}

  void on(start_up /*order*/) {
    ask(std::exchange(order_.roll, {}));
    wake_by(awaited_.empty() ? now() : now() + limits::census_wait);
    unanswered_ = self();
  }

  void on(actor_status status) {
    const auto place = awaited_.extract(status.id).mapped();
    status.parent = actors_.at(place).parent;
    status.kind = actors_.at(place).kind;
    if (const auto members = std::exchange(status.members, {}); !order_.fleet)
      ask(members);
    actors_.at(place) = std::move(status);
    if (awaited_.empty())
      on(wake_up{});
  }

  void on(wake_up /*notice*/) {
    if (!std::exchange(unanswered_, nullptr))
      return;
    actor_report report{actors_, now(), std::move(order_.fleet)};
    std::erase_if(report.actors, [&](const actor_status& status) {
      return !order_.id.empty() && order_.id != fmt::format("{}-{}", status.kind, status.id);
    });
    if (report.actors.empty())
      return tell(order_.from,
                  control_reply{failure{failure_code::not_found,
                                        fmt::format("no actor is called {}; see: fleetgate actors",
                                                    shell_word(printable(order_.id, 100)))}});
    tell(order_.from, control_reply{std::move(report)});
  }

private:
  void ask(const std::vector<roll_entry>& roll) {
    for (const auto& [member, kind, parent] : roll) {
      awaited_.emplace(member.id(), actors_.size());
      actors_.push_back(
          {.id = member.id(), .parent = parent, .kind = kind, .state = "unresponsive"});
      tell(member, inspect{self(), !order_.id.empty()});
    }
  }

  take_census order_;
  /// A timer does not keep an actor alive.
  status_reader_handle unanswered_;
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
