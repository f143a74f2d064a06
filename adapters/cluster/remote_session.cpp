#include "adapters/cluster/remote_session.hpp"

#include "adapters/cluster/tunnel.hpp"
#include "messages/actor.hpp"
#include "messages/catalog_messages.hpp"
#include "messages/cluster_messages.hpp"
#include "messages/login_messages.hpp"
#include "messages/search_messages.hpp"
#include "messages/session_messages.hpp"

#include <fmt/format.h>

#include <set>

namespace fleetgate::cluster {
namespace {

class remote_session : public actor<remote_session, session_handle> {
public:
  remote_session(birth origin, supervisor_handle supervisor, verified_caller caller,
                 child_wanted wanted, channel_ptr stream)
    : actor(origin), supervisor_(std::move(supervisor)),
      label_(fmt::format("{} on {}", caller.principal(), wanted.node)) {
    stream->output() << tunnel_opening;
    stream->read(
        [this, alive = self()](std::string_view data) { guarded([&] { on_bytes(data); }); },
        [this, alive = self()](const std::string&) { end(); });
    line_.attach(std::move(stream));
    tell(supervisor_,
         member_needs_child{{{wanted.server},
                             {std::move(caller), std::move(wanted.place), std::move(wanted.nonce)},
                             self()},
                            wanted.generation});
  }

  void on(start_up /*order*/) { wake_by(now() + limits::tunnel_heartbeat); }

  void on(wake_up /*notice*/) {
    if (line_.stream() == nullptr || !line_.beat())
      return end();
    wake_by(now() + limits::tunnel_heartbeat);
  }

  void on(const child_granted& granted) {
    if (supervisor_)
      child_ = granted.child;
    line_.send(granted);
  }

  /// Every session hears of every child's fault.
  void on(const child_faulted& faulted) {
    if (faulted.child == child_)
      line_.send(faulted);
  }

  void on(close_session /*order*/) { end(); }

  void on(const inspect& order) {
    tell(order.from,
         actor_status{.id = id(), .label = label_, .state = "running", .open_calls = open_.size()});
  }

  /// The other node has its own catalog, and sends the rest to its own session.
  template <class Message>
  void on(const Message& message) {
    using endings = boost::mp11::mp_list<call_answered, call_failed, call_needs_roots>;
    if constexpr (boost::mp11::mp_contains<endings, Message>::value)
      open_.erase(message.exchange);
    if constexpr (boost::mp11::mp_contains<from_child, Message>::value)
      line_.send(message);
  }

  void on_idle() { line_.flush(); }
  void recover(const failure& /*problem*/) { end(); }

private:
  void on_bytes(std::string_view data) {
    line_.feed(data, [this](std::string_view text) {
      auto frame = frames::reader{text, self(), child_}.read_one_of<to_child>();
      std::visit([this](auto& message) { pass_on(std::move(message)); }, frame);
    });
  }

  template <class Message>
  void pass_on(Message message) {
    if constexpr (std::same_as<Message, start_call>)
      open_.insert(message.exchange);
    if constexpr (std::same_as<Message, cancel_call>)
      open_.erase(message.exchange);
    if constexpr (!std::same_as<Message, heartbeat>)
      tell(child_, std::move(message));
    if constexpr (std::same_as<Message, session_left>)
      tell(supervisor_, release_child{child_, self()});
  }

  void end() {
    for (const auto exchange : std::exchange(open_, {}))
      tell(child_, cancel_call{self(), exchange});
    tell(std::exchange(child_, nullptr), session_left{self()});
    tell(std::exchange(supervisor_, nullptr), session_ended{self()});
    line_.close();
    cancel_wake_up();
  }

  supervisor_handle supervisor_;

  std::string label_;
  child_handle child_;
  tunnel<from_child> line_;
  std::set<std::uint64_t> open_;
};

} // namespace

void serve_remote_session(loop& home, supervisor_handle supervisor, verified_caller caller,
                          child_wanted wanted, channel_ptr stream) {
  spawn<remote_session>(home, std::move(supervisor), std::move(caller), std::move(wanted),
                        std::move(stream));
}

} // namespace fleetgate::cluster
