#include "adapters/server/gate.hpp"

#include "adapters/server/connection.hpp"
#include "messages/actor.hpp"
#include "messages/catalog_messages.hpp"

namespace fleetgate {
namespace {

class doorkeeper : public actor<doorkeeper, doorkeeper_handle> {
public:
  doorkeeper(birth origin, std::shared_ptr<gate> shared,
             std::vector<std::shared_ptr<listener>> listeners)
    : actor(origin), gate_(std::move(shared)), listeners_(std::move(listeners)) {}

  void on(start_up /*order*/) {
    if (auto* const node = gate_->cluster) {
      gate_->tokens.sign_ins().set_mark(node->mark());
      node->on_access = [this, node, alive = self()] {
        gate_->tokens.set_members(node->owners(), node->trusts_tokens());
        close_unknown();
      };
      node->on_access();
    }
    tell(gate_->supervisor, watch_tokens{self()});
    on(wake_up{});
  }

  void on(const tokens_changed& changed) {
    gate_->tokens.set_access(changed.tokens, changed.profiles);
    close_unknown();
    for (const auto& door : std::exchange(listeners_, {}))
      door->accept([&home = home(), shared = gate_](channel_ptr stream, seat_ptr seat) {
        serve_connection(home, shared, std::move(stream), std::move(seat));
      });
  }

  void on(wake_up /*notice*/) {
    gate_->sessions.close_unused_since(now() - gate_->session_idle);
    gate_->rates.forget_rested(now());
    close_unknown();
    wake_by(now() + gate_->session_idle / 16);
  }

private:
  void close_unknown() {
    gate_->sessions.keep_if(
        [&](const auto& caller, bool is_in_use) { return gate_->tokens.knows(caller, is_in_use); });
  }

  std::shared_ptr<gate> gate_;
  /// Until they accept.
  std::vector<std::shared_ptr<listener>> listeners_;
};

} // namespace

void open_gate(loop& home, std::shared_ptr<gate> shared,
               std::vector<std::shared_ptr<listener>> listeners) {
  spawn<doorkeeper>(home, std::move(shared), std::move(listeners));
}

} // namespace fleetgate
