#pragma once

#include "messages/failure.hpp"
#include "messages/interfaces.hpp"
#include "messages/loop.hpp"
#include "messages/plain.hpp"

#include <caf/actor_system.hpp>
#include <caf/allowed_unsafe_message_type.hpp>
#include <caf/send.hpp>
#include <caf/typed_event_based_actor.hpp>

#include <cstdlib>
#include <exception>
#include <optional>
#include <stdexcept>
#include <utility>

/// Messages never leave the process, so CAF need not know how to serialise them.
template <class Message>
  requires boost::describe::has_describe_members<Message>::value
struct caf::allowed_unsafe_message_type<Message> : std::true_type {};

namespace fleetgate {

/// The first message of an actor that has work to begin.
struct start_up {};
BOOST_DESCRIBE_STRUCT(start_up, (), ())

/// Comes when the time that an actor gave to `wake_by` has passed.
struct wake_up {};
BOOST_DESCRIBE_STRUCT(wake_up, (), ())

/// Sends `message`, from an actor or from anywhere else. A message that wants an answer names the
/// handle to answer to, since CAF's own requests slow down as more of them are open.
template <class Handle, class Message>
void tell(const Handle& receiver, Message message) {
  static_assert(plain<Message>, "a message must be a described value; see plain.hpp");
  if (auto* const taken = step::current; taken != nullptr && receiver) [[unlikely]] {
    taken->sent.push_back({receiver.id(), message});
    if (taken->is_muted)
      return;
  }
  caf::anon_send(receiver, std::move(message));
}

/// An actor's one timer. An actor with many deadlines keeps them itself, and asks for the earliest.
class alarm {
public:
  explicit alarm(loop& home) : home_(home) {}
  virtual ~alarm() {
    // An actor ends on the thread that drops its last handle. Its timer then fires for nobody.
    if (timer_ && home_.is_current())
      cancel_wake_up();
  }
  alarm(const alarm&) = delete;
  alarm& operator=(const alarm&) = delete;

  /// The loop has fired the timer.
  void forget() { timer_.reset(); }

protected:
  [[nodiscard]] loop& home() const { return home_; }

  void ring_by(time_point due, caf::actor_control_block* owner) {
    if (auto* const taken = step::current) [[unlikely]]
      taken->wake_by = std::min(taken->wake_by, due);
    if (due >= (timer_ ? (*timer_)->first : never))
      return;
    cancel_wake_up();
    timer_ = home_.add_timer(due, owner);
  }

  void cancel_wake_up() {
    if (timer_)
      home_.cancel_timer(*timer_);
    forget();
  }

private:
  loop& home_;
  std::optional<loop::timer_table::iterator> timer_;
};

/// What every actor's constructor takes first, and passes to its base.
struct birth {
  caf::actor_config& config;
  loop& home;
};

template <class Derived, class Handle, plain State>
class fleet_actor;

/// The base of every actor, and of every adapter that has a handle. It is the only code that knows
/// how CAF schedules, sends and fails.
///
/// `Derived` has a public `on(Message)` for each message of `Handle`, and may have:
///
/// - `on(start_up)` and `on(wake_up)`
/// - `after_message()`
/// - `on_idle()`, which runs after each batch of messages and so is for adapters alone: a replay
///   would not make the same batches
/// - `turn_down(Message, failure)`, which answers a message whose handler threw
/// - `recover(failure)`, which then fails all else that is open, and puts the actor in order
///
/// An actor ends when its last handle is dropped, so one that its peers hold must drop theirs when
/// its work is over.
template <class Derived, class Handle>
class actor
  : public Handle::template extend<caf::reacts_to<wake_up>, caf::reacts_to<start_up>>::base,
    public alarm {
  using caf_base = Handle::template extend<caf::reacts_to<wake_up>, caf::reacts_to<start_up>>::base;

public:
  using handle_type = Handle;

  void launch(caf::execution_unit* /*unit*/, bool lazy, bool /*hide*/) final {
    // Hidden from CAF's registry, whose only use is to block a shutdown.
    caf_base::launch(&home(), lazy, true);
  }

  void enqueue(caf::mailbox_element_ptr message, caf::execution_unit* /*unit*/) final {
    caf_base::enqueue(std::move(message), &home());
  }

  caf::resumable::resume_result resume(caf::execution_unit* unit, std::size_t budget) final {
    // Nothing guards an actor's state but the promise that one thread runs it.
    if (!home().is_current())
      std::abort();
    const auto result = caf_base::resume(unit, budget);
    if constexpr (requires(Derived& self) { self.on_idle(); })
      guarded([this] { derived().on_idle(); });
    return result;
  }

  /// Every message passes here as it is dequeued.
  template <class Message>
  void receive(Message& message) {
    handle(message);
  }

protected:
  [[nodiscard]] Handle self() { return caf::actor_cast<Handle>(this->ctrl()); }
  [[nodiscard]] time_point now() const { return home().now(); }

  /// Asks for a `wake_up` at `due` or before. It may come early, so its handler checks the time.
  void wake_by(time_point due) { ring_by(due, this->ctrl()); }

private:
  friend Derived;
  template <class, class, plain>
  friend class fleet_actor;

  explicit actor(birth origin) : caf_base(origin.config), alarm(origin.home) {}

  caf_base::behavior_type make_behavior() final {
    // CAF's own handler prints the message, payload included. Typed handles rule this out.
    this->set_default_handler(
        [](caf::scheduled_actor*, caf::message_view&) -> caf::result<caf::message> {
          std::abort();
        });
    return handlers(typename Handle::signatures{});
  }

  template <class... Messages, class... Outputs>
  caf_base::behavior_type
  handlers(caf::detail::type_list<
           caf::typed_mpi<caf::detail::type_list<Messages>, Outputs>...> /*all*/) {
    // With any other result, CAF prepares a reply that nobody wants.
    return {[this](Messages& message) {
              derived().receive(message);
              return caf::delegated<void>{};
            }...,
            [this](wake_up& message) { receive_if_wanted(message); },
            [this](start_up& message) { receive_if_wanted(message); }};
  }

  template <class Message>
  void receive_if_wanted(Message& message) {
    if constexpr (requires(Derived& self) { self.on(Message{}); })
      derived().receive(message);
  }

  template <class Message>
  void handle(Message& message) {
    try {
      if (const auto* const taken = step::current; taken != nullptr && taken->fault) [[unlikely]]
        throw std::runtime_error{*taken->fault};
      derived().on(std::move(message));
    } catch (const std::exception& fault) {
      const auto problem = home().note_fault(fault);
      // NOLINTBEGIN(bugprone-use-after-move): a message that can be turned down is not taken apart.
      if constexpr (requires(Derived& self) { self.turn_down(message, problem); })
        guarded([&] { derived().turn_down(message, problem); });
      // NOLINTEND(bugprone-use-after-move)
      recover_from(problem);
    }
    if constexpr (requires(Derived& self) { self.after_message(); })
      guarded([this] { derived().after_message(); });
  }

  /// CAF would end the actor, and so leave every caller that waits for it without an answer.
  void guarded(std::invocable auto&& work) {
    try {
      work();
    } catch (const std::exception& fault) {
      recover_from(home().note_fault(fault));
    }
  }

  void recover_from(const failure& problem) {
    if constexpr (requires(Derived& self) { self.recover(problem); }) {
      try {
        derived().recover(problem);
      } catch (const std::exception& fault) {
        home().note_fault(fault);
      }
    }
  }

  Derived& derived() { return static_cast<Derived&>(*this); }
};

namespace detail {

/// Gives CAF the constructor that it expects.
template <class Actor>
class spawnable final : public Actor {
public:
  template <class... Arguments>
  spawnable(caf::actor_config& config, loop& home, Arguments&&... arguments)
    : Actor(birth{config, home}, std::forward<Arguments>(arguments)...) {}
};

} // namespace detail

/// Starts an `Actor` that will only ever run on `home`.
template <class Actor, class... Arguments>
Actor::handle_type spawn(loop& home, Arguments&&... arguments) {
  auto& system = home.system();
  caf::actor_config config{&home};
  const auto block = caf::make_actor<detail::spawnable<Actor>, caf::strong_actor_ptr>(
      home.next_actor_id(), system.node(), &system, config, home,
      std::forward<Arguments>(arguments)...);
  auto& made = *static_cast<Actor*>(block->get());
  if constexpr (requires { made.state(); })
    if (auto* const taken = step::current)
      taken->spawned.push_back({made.id(), made.state()});
  made.launch(&home, true, true);
  if constexpr (requires { made.on(start_up{}); })
    if (home.starts_actors())
      caf::anon_send(caf::actor_cast<accepts<start_up>>(block), start_up{});
  return caf::actor_cast<typename Actor::handle_type>(block);
}

} // namespace fleetgate
