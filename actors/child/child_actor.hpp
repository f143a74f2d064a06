#pragma once

#include "actors/child/addressees.hpp"
#include "actors/child/breaker.hpp"
#include "actors/child/call_table.hpp"
#include "actors/child/change_watch.hpp"
#include "actors/child/child.hpp"
#include "actors/child/handshake.hpp"
#include "actors/child/health_check.hpp"
#include "actors/child/list_keeper.hpp"
#include "actors/child/open_tasks.hpp"
#include "actors/child/restart_policy.hpp"
#include "actors/child/roots_binding.hpp"
#include "actors/child/subscribers.hpp"
#include "actors/rules/history.hpp"
#include "messages/child_messages.hpp"
#include "messages/fleet_actor.hpp"
#include "messages/link_messages.hpp"

namespace fleetgate {

/// Where a child is with its link, in the order in which it passes them.
enum class link_phase : std::uint8_t {
  idle,
  opening,
  greeting,
  /// `notifications/initialized` is on its way. Over HTTP a request could overtake it.
  confirming,
  /// The server gets a moment to take its roots and open its stream before the first call.
  warming,
  ready,
  closing,
  ended,
};
BOOST_DESCRIBE_ENUM(link_phase, idle, opening, greeting, confirming, warming, ready, closing, ended)

struct child_data {
  child_setup setup;
  link_phase phase = link_phase::idle;
  /// When the present phase has had its time.
  time_point phase_deadline = never;
  time_point start_deadline = never;
  link_handle link;
  int process = 0;
  /// The latest that its links have used.
  credentials_used credentials;
  /// Ids of requests and numbers of transfers.
  std::uint64_t next_id = 1;

  std::optional<handshake> greeting;
  std::uint64_t greetings = 0;
  std::uint64_t confirmation = 0;
  /// When the server can be taken to have applied its roots.
  time_point roots_applied = never;
  server_traits traits;

  call_table calls;
  list_keeper lists;
  bool list_request_open = false;
  bool list_request_resent = false;
  /// A pinned server may start with other tools, so it gets no call until they have been compared.
  bool is_unchecked = false;
  change_watch watch;

  addressees callers;
  roots_binding binding;
  /// What a legacy server has been told to log.
  std::optional<log_level> level;
  subscribers subscribed;
  /// The `subscriptions/listen` that a modern server has acknowledged, and whether it is outdated.
  std::uint64_t listening = 0;
  bool filter_changed = false;

  /// Whether it has had a call, and so is started again when it crashes.
  bool is_wanted = false;
  restart_policy restarts;
  breaker circuit;
  health_check health;
  open_tasks tasks;
  /// What the supervisor was last told of them.
  bool holds_tasks = false;
  time_point unused_since = never;
  history past;
  /// The line of a starting server's log that best explains a failure.
  std::string last_words;
  /// Whether the present link has ever been ready.
  bool has_served = false;
  /// When the calls that an operator's restart waits for are failed.
  std::optional<time_point> restart_by;
  std::optional<time_point> retire_by;
  std::optional<time_point> claimed_until;
};
BOOST_DESCRIBE_STRUCT(child_data, (),
                      (setup, phase, phase_deadline, start_deadline, link, process, credentials,
                       next_id, greeting, greetings, confirmation, roots_applied, traits, calls,
                       lists, list_request_open, list_request_resent, is_unchecked, watch, callers,
                       binding, level, subscribed, listening, filter_changed, is_wanted, restarts,
                       circuit, health, tasks, holds_tasks, unused_since, past, last_words,
                       has_served, restart_by, retire_by, claimed_until))

/// child.cpp has its calls and lists, child_link.cpp its start and its end, child_supervision.cpp
/// what keeps it healthy, and child_notices.cpp what the server sends of its own accord.
class child : public fleet_actor<child, child_handle, child_data> {
public:
  child(birth origin, child_data state) : fleet_actor(origin, std::move(state)) {}

  void on(start_call order);
  void on(const from_server& incoming);
  void on(const cancel_call& order);
  void on(const answer_server& answer);
  void on(const end_subscription& ended);
  void on(const session_left& left);
  void on(link_opened opened);
  void on(const link_closed& closed);
  void on(const transfer_accepted& accepted);
  void on(const transfer_failed& failed);
  void on(const credentials_used& used);
  void on(server_logged logged);
  void on(read_lists order);
  void on(const lists_settled& notice);
  void on(context_changed changed);
  void on(start_early order);
  void on(restart_child order);
  void on(claim_holds renewed);
  void on(retire order);
  void on(wake_up notice);

  /// Does whatever the last message has made possible.
  void after_message();

  void recover(const failure& problem);
  [[nodiscard]] actor_status status() const;

private:
  [[nodiscard]] std::optional<failure> refusal_of(const start_call& order) const;
  void send_calls();
  void finish_call(const start_call& order, const rpc_message_ptr& answer);
  void on_progress(const rpc_message_ptr& notification);
  void match_answer(const rpc_message_ptr& answer, std::uint64_t stream);
  [[nodiscard]] std::uint64_t known_or_sole(std::uint64_t id) const;
  void on_answer(std::uint64_t id, const rpc_message_ptr& answer);

  void on_stale_session(std::uint64_t id, const failure& problem);
  void fail_transfer(std::uint64_t id, const failure& problem);
  enum class which_calls : std::uint8_t { sent, queued, all };
  void fail_calls(const failure& problem, which_calls hit = which_calls::all);
  void withdraw_call(std::uint64_t id);
  void withdraw(std::uint64_t id);
  void expire_calls();
  void advance_lists();
  void abandon_lists(const failure& problem);
  void report(lists_read lists);

  void on_request(const rpc_message_ptr& request, std::uint64_t stream);
  void on_roots_request(const rpc_message_ptr& request, const std::optional<addressee>& to);
  void pass_question(const rpc_message_ptr& request, const std::optional<addressee>& to);
  void send_answer(splice text);
  void take_back_roots();
  bool clear_next_call();
  void on_notification(const rpc_message_ptr& notification, std::uint64_t stream);
  void log(const std::string& line) const;
  void lower_log_level(std::optional<log_level> wanted);
  bool awaits_twin(const open_call& call);
  bool share_subscription(std::uint64_t id, const open_call& call);
  void on_listening(const rpc_message& acknowledgement);
  void settle_subscriptions(std::string_view honoured);
  [[nodiscard]] std::string listen_filter() const;
  void renew_subscriptions();

  void advance_link();
  void advance_retirement(time_point deadline);
  void advance_restart(time_point deadline);
  [[nodiscard]] time_point next_start() const;
  void advance_start();
  void advance_warm_up();
  void open();
  void greet();
  void follow(handshake::step step);
  void warm_up();
  void open_watch();
  void fail_start(failure problem);
  void await_login(const failure& problem);
  void close();
  void enter(link_phase phase, time_point deadline = never);

  void on_crash(failure problem);
  void count_failure(const failure& problem);
  [[nodiscard]] std::optional<failure> unavailability() const;
  void check_health();
  void watch_use();
  [[nodiscard]] std::string_view condition() const;

  [[nodiscard]] const server_settings& settings() const;
  [[nodiscard]] bool is_remote() const;
  /// Puts the server's name before a message that was written to follow it, and takes out any
  /// secret that the server has repeated.
  [[nodiscard]] failure named(failure problem) const;
};

} // namespace fleetgate
