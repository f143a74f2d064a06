#include "runtime/trace/stage.hpp"

#include "runtime/actor_host.hpp"
#include "runtime/trace/decoder.hpp"

#include <fmt/format.h>

#include <deque>
#include <functional>

namespace fleetgate::trace {
namespace {

namespace json = boost::json;

/// Has an actor's id, so that handles to it compare as they did. It never gets a message.
class stand_in : public actor<stand_in, host_handle> {
public:
  explicit stand_in(birth origin) : actor(origin) {}
  static void on(node_stopped /*notice*/) {}
};

/// Runs an actor only when it is given a step, and keeps what that step did.
class replay_loop final : public journal, public loop {
public:
  explicit replay_loop(caf::actor_system& system) : loop(system, this) {
    set_current(this);
    begin_take();
  }
  ~replay_loop() override { set_current(nullptr); }

  /// The ids of the actors that are spawned next.
  std::deque<std::uint64_t> ids;
  std::optional<std::string> injected_fault;

  /// Nothing, if the message was not handled.
  std::optional<step> run_at(time_point time) {
    set_time(time);
    while (has_ready_actors())
      run_ready_actors();
    return std::exchange(taken_, std::nullopt);
  }

private:
  std::uint64_t next_actor_id() override {
    // One that the trace does not expect shows as a difference.
    if (ids.empty())
      return loop::next_actor_id();
    const auto id = ids.front();
    ids.pop_front();
    return id;
  }

  void on_begin(step& next) override {
    next.is_muted = true;
    next.fault = injected_fault;
  }

  void on_end(step done) override { taken_ = std::move(done); }
  [[nodiscard]] bool starts_actors() const override { return false; }
  void hand_over(caf::resumable* actor) override { make_ready(actor); }
  /// It is part of the step, and is compared like the rest.
  void report_fault(std::string_view /*what*/) override {}

  std::optional<step> taken_;
};

std::uint64_t id_in(const json::object& line) {
  return line.at("actor").to_number<std::uint64_t>();
}

/// An actor and those that it has spawned hold each other until they have stopped, and a replay
/// stops none. So they end only once it has forgotten them.
template <class Actor>
void forget_state(const caf::actor& handle) {
  using state = Actor::state_type;
  const_cast<state&>(caf::actor_cast<Actor*>(handle)->state()) = unfilled<state>();
}

} // namespace

class stage::engine {
public:
  engine(const shared_table& shared, const aliases& names)
    : values_(shared, names, [this](std::uint64_t id) { return stand_in_for(id); }) {}

  ~engine() {
    for (const auto& [id, revived] : members_)
      revived.forget(revived.handle);
  }

  /// Sends a message that has been read. It is empty if the actor takes no such message.
  using delivery = std::function<void()>;

  struct member {
    caf::actor handle;
    std::string kind;
    delivery (engine::*read)(const caf::actor&, std::string_view, const json::value&);
    void (*forget)(const caf::actor&);
  };

  [[nodiscard]] const member& find(std::uint64_t id) const {
    const auto found = members_.find(id);
    if (found == members_.end())
      throw std::invalid_argument{fmt::format("no line before it has the state of actor {}", id)};
    return found->second;
  }

  void revive(const json::object& line) {
    const auto id = id_in(line);
    if (const auto earlier = members_.extract(id))
      earlier.mapped().forget(earlier.mapped().handle);
    for_each_type<actor_kinds>([&]<class Actor>(std::type_identity<Actor>) {
      if (line.at("kind").as_string() != name_of<Actor>())
        return;
      auto state = values_.decode<typename Actor::state_type>(line.at("state"));
      home_.ids = {id};
      members_[id] = {caf::actor_cast<caf::actor>(spawn<Actor>(home_, std::move(state))),
                      name_of<Actor>(), &engine::read<Actor>, &forget_state<Actor>};
    });
    if (!members_.contains(id))
      throw std::invalid_argument{"there is no such kind of actor"};
  }

  step perform(const json::object& line) {
    const auto& receiver = find(id_in(line));
    const auto& got = line.at("got").as_object();
    delivery send;
    if (got.size() == 1)
      send = (this->*receiver.read)(receiver.handle, got.begin()->key(), got.begin()->value());
    home_.ids.clear();
    if (const auto* const spawned = line.if_contains("spawned"))
      for (const auto& other : spawned->as_array())
        home_.ids.push_back(id_in(other.as_object()));
    home_.injected_fault.reset();
    if (line.contains("injected"))
      home_.injected_fault = line.at("fault").as_string();
    const auto time = values_.decode<time_point>(line.at("time"));
    // Not before the whole line is read, as an actor cannot end while it has a message to run.
    if (send)
      send();
    auto taken = home_.run_at(time);
    if (!send || !taken)
      throw std::invalid_argument{fmt::format("a {} takes no such message", receiver.kind)};
    return std::move(*taken);
  }

private:
  template <class Actor>
  delivery read(const caf::actor& receiver, std::string_view name, const json::value& source) {
    delivery send;
    for_each_type<inputs_of<Actor>>([&]<class Message>(std::type_identity<Message>) {
      if (name == name_of<Message>())
        send = [receiver, message = values_.decode<Message>(source)] {
          tell(caf::actor_cast<accepts<Message>>(receiver), message);
        };
    });
    return send;
  }

  caf::actor stand_in_for(std::uint64_t id) {
    auto& handle = stand_ins_[id];
    if (!handle) {
      home_.ids = {id};
      handle = caf::actor_cast<caf::actor>(spawn<stand_in>(home_));
    }
    return handle;
  }

  actor_host actors_;
  replay_loop home_{actors_.system()};
  std::map<std::uint64_t, caf::actor> stand_ins_;
  decoder values_;
  std::map<std::uint64_t, member> members_;
};

stage::stage(const shared_table& shared, const aliases& names)
  : engine_(std::make_unique<engine>(shared, names)) {}

stage::~stage() = default;

void stage::revive(const json::object& line) {
  engine_->revive(line);
}

std::string stage::name_of_actor(std::uint64_t id) const {
  return fmt::format("{}-{}", engine_->find(id).kind, id);
}

step stage::perform(const json::object& line) {
  return engine_->perform(line);
}

} // namespace fleetgate::trace
