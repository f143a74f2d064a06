#pragma once

#include "messages/control_messages.hpp"
#include "messages/session_messages.hpp"
#include "tests/simulation/world.hpp"

namespace fleetgate::simulation {

inline constexpr std::string_view session_seal = "simulated-seal";

/// One session's client, of either era. All clients count their ids and progress tokens from 1, so
/// that these collide. It checks every message that it gets.
class client {
public:
  /// `name` is unique.
  static std::shared_ptr<client> connect(world& outside, const supervisor_handle& supervisor,
                                         std::string name);

  client(world& outside, std::string name) : outside_(outside), name_(std::move(name)) {}

  [[nodiscard]] bool is_connected() const { return session_ && (is_modern_ || is_initialized_); }

  /// These give the exchange.
  std::uint64_t call(const std::string& server);
  std::uint64_t list_tools();
  void subscribe(const std::string& server);

  /// Cancels or drops one open request.
  void give_up_one();
  void close();

  /// The last message of an exchange, or null.
  [[nodiscard]] rpc_message_ptr answer_to(std::uint64_t exchange) const;
  void expect_all_answered() const;

  /// Drops its handles, so that a leak can show.
  void forget() {
    session_ = nullptr;
    self_ = nullptr;
  }

  void on(session_opened opened);
  void on(const session_refused& refused);
  void on(const to_client& message);
  static void on(const control_reply& /*reply*/) {}

private:
  struct request {
    rpc_method method = rpc_method::other;
    /// For a call.
    std::string tag;
    std::string server;
    bool is_retry = false;
    bool is_dropped = false;
    bool is_answered = false;
    rpc_message_ptr answer;
  };

  std::uint64_t send(request wanted, std::string_view members,
                     std::vector<parameter_header> headers = {});
  std::uint64_t send_call(request wanted, std::string_view more_members);
  void send_unanswered(const splice& text);
  void on_question(const rpc_message& question);
  void on_answer(const request& asked, const rpc_message& answer);
  void expect_own(const std::string& tag) const;

  world& outside_;
  std::string name_;
  bool is_modern_ = false;
  bool is_initialized_ = false;
  bool is_closing_ = false;
  client_handle self_;
  session_handle session_;
  /// By exchange, which is also the id.
  std::map<std::uint64_t, request> requests_;
  std::uint64_t last_exchange_ = 0;
};

/// The names in a `tools/list` result.
std::set<std::string> tools_in(const rpc_message& answer);

} // namespace fleetgate::simulation
