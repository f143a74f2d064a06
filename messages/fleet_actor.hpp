#pragma once

#include "messages/actor.hpp"
#include "messages/inspection_messages.hpp"
#include "messages/limits.hpp"

#include <array>
#include <typeinfo>

namespace fleetgate {

/// How many messages an actor has handled, and which came last.
class message_count {
public:
  void note(const std::type_info& type, time_point now) {
    recent_[count_++ % recent_.size()] = {&type, now};
  }

  /// Fills in what `status` says of messages.
  void report(actor_status& status, bool with_events) const;

private:
  std::uint64_t count_ = 0;
  std::array<std::pair<const std::type_info*, time_point>, limits::recent_events> recent_{};
};

/// The base of the actors that hold fleet state. They can be inspected, recorded and replayed, as
/// all that they know is one plain value.
///
/// `Derived` is constructed from its `State`, and has a public `status()`.
template <class Derived, class Handle, plain State>
class fleet_actor : public actor<Derived, Handle> {
public:
  using state_type = State;

  [[nodiscard]] const State& state() const { return state_; }

  template <class Message>
  void receive(Message& message) {
    count_.note(typeid(Message), this->now());
    auto* const listener = this->home().listener();
    if (const auto take = listener != nullptr ? listener->take() : 0; take != 0) [[unlikely]]
      return receive_in_take(*listener, take, message);
    this->handle(message);
  }

  /// Looking is no step, and leaves no mark.
  void receive(inspect& order) {
    auto status = static_cast<const Derived&>(*this).status();
    status.id = this->id();
    status.mailbox = this->mailbox().size();
    count_.report(status, order.with_events);
    tell(order.from, std::move(status));
  }

private:
  friend Derived;

  fleet_actor(birth origin, State state)
    : actor<Derived, Handle>(origin), state_(std::move(state)) {}

  template <class Message>
  [[gnu::cold]] void receive_in_take(journal& listener, std::uint64_t take, Message& message) {
    step taken{.take = take, .actor = this->id(), .time = this->now(), .message = message};
    if (std::exchange(last_take_, take) != take)
      taken.state = state_;
    listener.on_begin(taken);
    step::current = &taken;
    this->handle(message);
    step::current = nullptr;
    listener.on_end(std::move(taken));
  }

  State state_;
  message_count count_;
  std::uint64_t last_take_ = 0;
};

} // namespace fleetgate
