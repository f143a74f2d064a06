#include "adapters/cluster/remote_child.hpp"

#include "adapters/cluster/tunnel.hpp"
#include "messages/actor.hpp"
#include "messages/inspection_messages.hpp"
#include "messages/link_messages.hpp"

#include <fmt/format.h>

#include <set>

namespace fleetgate::cluster {
namespace {

class remote_child : public actor<remote_child, child_handle> {
public:
  remote_child(birth origin, io_context& io, std::string own_name, member holder, reach_child order)
    : actor(origin), io_(io), own_name_(std::move(own_name)), holder_(std::move(holder)),
      need_(std::move(order.need)), generation_(order.generation) {}

  void on(start_up /*order*/) {
    wake_by(now() + limits::tunnel_heartbeat);
    dial(io_, holder_.origin, [this, alive = self()](outcome<channel_ptr> stream) {
      guarded([&] { stream ? ask(std::move(*stream)) : lose(stream.error().message); });
    });
  }

  void on(const start_call& call) {
    if (!need_.session)
      return tell(call.session, call_failed{call.exchange, away("its connection has ended")});
    open_.insert(call.exchange);
    line_.send(call);
  }

  void on(const cancel_call& cancel) {
    open_.erase(cancel.exchange);
    line_.send(cancel);
  }

  void on(const session_left& left) {
    was_left_ = true;
    line_.send(left);
  }

  void on(const answer_server& answer) { line_.send(answer); }
  void on(const end_subscription& ending) { line_.send(ending); }
  void on(const start_early& order) { line_.send(order); }

  void on(wake_up /*notice*/) {
    if (!need_.session)
      return;
    // Until the grant, the other end reads nothing but the request.
    if (is_granted_ ? !line_.beat() : ++beats_waited_ > 1)
      return lose("it does not answer");
    wake_by(now() + limits::tunnel_heartbeat);
  }

  /// Only a link or a supervisor sends the rest, and this has neither.
  static void on(const auto& /*message*/) {}

  void on_idle() {
    line_.flush();
    if (was_left_ && open_.empty())
      close();
  }

  void recover(const failure& problem) { lose(problem.message); }

private:
  void ask(channel_ptr stream) {
    if (!need_.session)
      return stream->close();
    const auto& [caller, place, nonce] = need_.who;
    splice body;
    frames::write(body, child_wanted{need_.slot.server, caller.principal(), caller.standing(),
                                     place, nonce, generation_, own_name_});
    stream->output()
        << fmt::format(
               "POST {} HTTP/1.1\r\nHost: localhost\r\n{}: {}\r\nContent-Length: {}\r\n\r\n",
               tunnel_path, member_header, holder_.pass.reveal(), body.size())
        << body;
    stream->read(
        [this, alive = self()](std::string_view data) { guarded([&] { on_bytes(data); }); },
        [this, alive = self()](const std::string&) { lose("its connection has ended"); });
    line_.attach(std::move(stream));
    line_.flush();
  }

  void on_bytes(std::string_view data) {
    const auto expected = opening_.substr(0, data.size());
    if (!data.starts_with(expected))
      return lose("it has refused this node");
    opening_.remove_prefix(expected.size());
    line_.feed(data.substr(expected.size()), [this](std::string_view text) {
      auto frame = frames::reader{text, {}, self()}.read_one_of<from_child>();
      std::visit([this](auto& message) { this->pass_back(std::move(message)); }, frame);
    });
    on_idle();
  }

  static void pass_back(heartbeat /*frame*/) {}

  void pass_back(const child_granted& granted) {
    is_granted_ = true;
    tell(need_.session, child_granted{need_.slot, need_.ticket, self(), granted.revision});
  }

  void pass_back(const child_refused& refused) { end(refused.problem); }
  void pass_back(const child_faulted& faulted) { end(faulted.problem); }

  template <class Message>
  void pass_back(Message message)
    requires std::constructible_from<from_child, Message>
  {
    using endings = boost::mp11::mp_list<call_answered, call_failed, call_needs_roots>;
    if constexpr (boost::mp11::mp_contains<endings, Message>::value)
      open_.erase(message.exchange);
    tell(need_.session, std::move(message));
  }

  [[nodiscard]] failure away(std::string_view cause) const {
    return holder_is_away(need_.slot.server, holder_.name, cause);
  }

  void lose(std::string_view cause) {
    auto problem = away(cause);
    problem.retryable = !is_granted_;
    end(problem);
  }

  /// The session lets go of it, and asks anew at its next call.
  void end(const failure& problem) {
    if (is_granted_) {
      tell(need_.session, child_faulted{self(), problem});
      tell(need_.session, child_idle{self()});
    } else {
      tell(need_.session, child_refused{need_.slot, need_.ticket, problem});
    }
    close();
  }

  void close() {
    need_.session = nullptr;
    line_.close();
    cancel_wake_up();
  }

  io_context& io_;
  std::string own_name_;
  member holder_;
  /// It has no session once it has ended.
  need_child need_;
  std::uint64_t generation_;
  tunnel<to_child> line_;
  /// What is still to come of the response's head.
  std::string_view opening_ = tunnel_opening;
  std::set<std::uint64_t> open_;
  int beats_waited_ = 0;
  bool is_granted_ = false;
  bool was_left_ = false;
};

} // namespace

failure holder_is_away(const std::string& server, const std::string& holder,
                       std::string_view cause) {
  return {failure_code::child_unavailable,
          fmt::format("{} runs on the node {}, which cannot be reached: {}", server, holder, cause),
          true};
}

void spawn_remote_child(loop& home, io_context& io, const std::string& own_name, member holder,
                        reach_child order) {
  spawn<remote_child>(home, io, own_name, std::move(holder), std::move(order));
}

} // namespace fleetgate::cluster
