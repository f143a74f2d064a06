#pragma once

#include "adapters/server/authenticator.hpp"
#include "messages/actor.hpp"
#include "messages/control_messages.hpp"
#include "messages/encoding.hpp"

#include <fmt/format.h>

#include <memory>

namespace fleetgate::testing {

/// Stands in an adapter's place, and hands its messages to an object that the test can see.
template <class Handle, class Behaviour>
class fake : public actor<fake<Handle, Behaviour>, Handle> {
public:
  fake(birth origin, std::shared_ptr<Behaviour> behaviour)
    : actor<fake, Handle>(origin), behaviour_(std::move(behaviour)) {}

  template <class Message>
    requires(!std::same_as<Message, wake_up> && !std::same_as<Message, start_up>)
  void on(Message&& message) {
    behaviour_->on(std::forward<Message>(message));
  }

private:
  std::shared_ptr<Behaviour> behaviour_;
};

template <class Handle, class Behaviour>
Handle spawn_fake(loop& home, std::shared_ptr<Behaviour> behaviour) {
  return spawn<fake<Handle, Behaviour>>(home, std::move(behaviour));
}

/// An audit log that is always durable at once.
struct audit_book {
  std::vector<audit_entry> entries;

  void on(audit_entry entry) { entries.push_back(std::move(entry)); }
  static void on(const read_audit& order) { tell(order.from, control_reply{audit_report{}}); }

  void on(confirm_change change) {
    entries.insert(entries.end(), change.entries.begin(), change.entries.end());
    tell(change.to, std::move(change.reply));
  }
};

inline verified_caller caller_named(std::string_view principal,
                                    std::string_view profile = default_profile) {
  authenticator tokens{secret{std::string{owner_principal}}, false};
  if (principal != owner_principal)
    tokens.set_access({{std::string{principal}, std::string{profile}, sha256(principal)}});
  return tokens.verify(fmt::format("Bearer {}", principal)).caller.value();
}

} // namespace fleetgate::testing
