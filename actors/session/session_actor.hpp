#pragma once

#include "actors/rules/history.hpp"
#include "actors/session/answers.hpp"
#include "actors/session/delegation.hpp"
#include "actors/session/input.hpp"
#include "actors/session/list_reminder.hpp"
#include "actors/session/meta_arguments.hpp"
#include "actors/session/openings.hpp"
#include "actors/session/outbox.hpp"
#include "actors/session/reference_memory.hpp"
#include "actors/session/roots_inquiry.hpp"
#include "actors/session/routing.hpp"
#include "actors/session/tool_menu.hpp"
#include "messages/audit_entry.hpp"
#include "messages/catalog_messages.hpp"
#include "messages/fleet_actor.hpp"
#include "messages/login_messages.hpp"
#include "messages/search_messages.hpp"

#include <set>

namespace fleetgate {

/// A legacy server's call, while its modern client has gone to fetch what the server asked for.
struct parked_call {
  /// By their keys in `inputRequests`.
  std::map<std::string, server_asked> questions;
  /// Empty while the client waits on a retry. Each is good for one.
  std::string request_state;
  /// When the state expires or, without one, when the questions are handed out.
  time_point deadline = never;
  /// How the call ended while the client was away.
  std::optional<std::variant<call_answered, call_failed>> ending;
};
BOOST_DESCRIBE_STRUCT(parked_call, (), (questions, request_state, deadline, ending))

/// What a modern server asked for, while the node fetches it from a legacy client.
struct input_round {
  input::entries responses;
  std::size_t awaited = 0;
  /// The server's, as JSON.
  std::string request_state;
  /// When to retry a round that asked for nothing.
  time_point deadline = never;
};
BOOST_DESCRIBE_STRUCT(input_round, (), (responses, awaited, request_state, deadline))

enum class request_stage : std::uint8_t {
  /// It waits for a view, for roots or for its child, and is tried again when any of them comes.
  held,
  /// The supervisor is being asked where its link or task came from, for a login, or for what a
  /// meta-tool answers.
  looking_up,
  at_child,
  /// A legacy client is being asked for input.
  at_client,
};
BOOST_DESCRIBE_ENUM(request_stage, held, looking_up, at_child, at_client)

/// What a client has said to a login link.
struct login_answer {
  std::string server;
  bool is_accepted = false;
  /// Until when the request waits for the user.
  time_point deadline;
};
BOOST_DESCRIBE_STRUCT(login_answer, (), (server, is_accepted, deadline))

struct open_request {
  client_request request;
  time_point began;
  request_stage stage = request_stage::held;
  child_slot slot;
  child_handle child;
  /// As the server got it.
  bytes target;
  bool was_looked_up = false;
  /// The usual child is bound to other roots than those that it brings.
  bool needs_own_child = false;
  int input_rounds = 0;
  /// What a legacy server asked for in vain, which explains a failure that follows.
  std::string lacked_capability;
  /// It calls a login tool, and so has a link for its result.
  bool asks_for_link = false;
  /// Set once it has been given a link to open. It gets no second.
  std::optional<login_answer> login;
  /// The client has called a meta-tool.
  bool is_meta = false;
  /// Set once `request` is the call that the meta-tool stands for.
  std::optional<delegation> terms;

  /// Once the server has asked for input, it has seen the call, whatever becomes of a later round.
  [[nodiscard]] to_client fail(failure problem) const {
    problem.delivered = problem.delivered || input_rounds > 0;
    problem.retryable = problem.retryable && !problem.delivered;
    return is_meta ? answers::fail_meta_tool(request, problem) : answers::fail(request, problem);
  }
};
BOOST_DESCRIBE_STRUCT(open_request, (),
                      (request, began, stage, slot, child, target, was_looked_up, needs_own_child,
                       input_rounds, lacked_capability, asks_for_link, login, is_meta, terms))

/// A request of the node's to a legacy client.
struct open_question {
  /// The call that it belongs to, or 0.
  std::uint64_t exchange = 0;
  /// A legacy server's own request, or the key of a modern one's.
  std::variant<server_asked, std::string> origin;
  time_point deadline;
};
BOOST_DESCRIBE_STRUCT(open_question, (), (exchange, origin, deadline))

/// One request that the session serves by making several of its own.
struct gathering {
  /// `subscriptions/listen`, `tasks/list`, or with no message a batch.
  client_request request;
  /// The numbers of its parts, which follow each other.
  std::uint64_t first = 0;
  std::size_t awaited = 0;
  /// The URI that each part of a `subscriptions/listen` subscribes to.
  std::vector<std::string> uris;
  /// Each part's last message.
  std::vector<splice> answers;
};
BOOST_DESCRIBE_STRUCT(gathering, (), (request, first, awaited, uris, answers))

/// A modern client's `subscriptions/listen`.
struct listener_record {
  client_request request;
  by_family<bool> lists;
  std::set<std::string> uris;
};
BOOST_DESCRIBE_STRUCT(listener_record, (), (request, lists, uris))

/// A resource that a child sends this session the updates of.
struct watched_resource {
  /// Null while it has none.
  child_handle child;
  std::string upstream;
  /// What subscribed to it, and does so again if the child is replaced.
  client_request request;
  time_point next_renewal;
};
BOOST_DESCRIBE_STRUCT(watched_resource, (), (child, upstream, request, next_renewal))

struct server_child {
  /// Null while the supervisor is being asked.
  child_handle child;
  std::uint64_t revision = 0;
};
BOOST_DESCRIBE_STRUCT(server_child, (), (child, revision))

struct session_state {
  audience who;
  /// Null once the session is closed.
  supervisor_handle supervisor;
  generation_handle generation;
  audit_handle audit;
  secret seal;
  outbox out;
  tool_menu menu;
  /// See `open_session`.
  std::string mark;

  std::optional<openings::agreement> agreed;
  std::optional<log_level> level;
  roots_inquiry roots;
  /// Counts the workspaces that the session has had.
  std::uint64_t workspace_ticket = 0;

  catalog_view_ptr view;
  std::uint64_t view_ticket = 0;
  /// A newer view has been asked for.
  bool view_is_old = true;
  /// Whether the view is one of the present workspace and the present profiles.
  bool view_fits = false;
  /// When to ask again for a view that could not be built.
  time_point view_retry = never;
  /// Changes that its own calls caused and that are not yet published.
  std::size_t changes_under_way = 0;
  time_point changes_deadline;
  reference_memory references;
  /// The servers for which its client has been asked to open a link, until that login ends.
  std::set<std::string> awaited_logins;

  list_reminder reminder;
  /// Those that the finder has yet to answer, also if their clients have gone.
  std::size_t searches = 0;

  std::map<child_slot, server_child> children;
  /// Those of them that are to start as soon as they are granted.
  std::set<child_slot> starting_early;
  /// These go by the number of the exchange in which the request first came.
  std::map<std::uint64_t, open_request> requests;
  std::map<std::uint64_t, parked_call> parked;
  std::map<std::uint64_t, input_round> rounds;
  std::map<std::uint64_t, listener_record> listeners;
  /// By their JSON ids.
  std::map<std::string, open_question, std::less<>> questions;
  std::uint64_t last_question = 0;
  /// By the number after that of their last part.
  std::map<std::uint64_t, gathering> gatherings;
  /// The session's own requests are numbered above any that an adapter reaches.
  std::uint64_t last_own_number = std::uint64_t{1} << 62U;

  /// By public URI.
  std::map<std::string, watched_resource> watched;
  /// Those of them that a legacy client has subscribed to.
  std::set<std::string> subscribed;

  history past;

  /// Whether this call is parked, and its client has not come back.
  [[nodiscard]] bool parked_away(std::uint64_t number) const {
    const auto found = parked.find(number);
    return found != parked.end() && !found->second.request_state.empty();
  }
};
BOOST_DESCRIBE_STRUCT(session_state, (),
                      (who, supervisor, generation, audit, seal, out, menu, mark, agreed, level,
                       roots, workspace_ticket, view, view_ticket, view_is_old, view_fits,
                       view_retry, changes_under_way, changes_deadline, references, awaited_logins,
                       reminder, searches, children, starting_early, requests, parked, rounds,
                       listeners, questions, last_question, gatherings, last_own_number, watched,
                       subscribed, past))

inline failure session_closed() {
  return {failure_code::node_unavailable, "The session has ended, or the node is stopping", true};
}

/// session.cpp has a request's way to its child and back, session_streams.cpp streams and
/// cancellation, session_view.cpp the catalog and the workspace, session_input.cpp what servers ask
/// of the client, session_notices.cpp what they tell it, session_login.cpp logins to servers,
/// session_meta_tools.cpp search, session_loading.cpp loading, session_gatherings.cpp the requests
/// that have parts, and session_endings.cpp how all that is open ends at once.
class session : public fleet_actor<session, session_handle, session_state> {
public:
  session(birth origin, session_state state) : fleet_actor(origin, std::move(state)) {}

  void on(start_up /*order*/) { ask_for_view(); }
  void on(const from_client& incoming);
  void on(call_answered answered);
  void on(const call_progressed& progressed);
  void on(call_failed failed);
  void on(server_asked question);
  void on(const server_noticed& noticed);
  void on(call_needs_roots bounced);
  void on(const batch_from_client& batch);
  void on(const make_resumable& order);
  void on(const open_stream& opened);
  void on(exchange_dropped dropped);
  void on(child_granted granted);
  void on(const child_refused& refused);
  void on(const child_idle& idle);
  void on(const child_faulted& faulted);
  void on(const reference_found& found);
  void on(const tools_found& found);
  void on(const fleet_shown& shown);
  void on(generation_published published);
  void on(view_ready ready);
  void on(const view_failed& failed);
  void on(const lists_settled& notice);
  void on(const login_settled& settled);
  void on(close_session order);
  void on(wake_up notice);

  /// Completes the gatherings whose last part the message has ended.
  void after_message();

  void turn_down(const from_client& incoming, const failure& problem);
  void turn_down(const batch_from_client& batch, const failure& problem);
  void recover(const failure& problem);
  [[nodiscard]] actor_status status() const;

private:
  /// The JSON id of the requests that the session makes for itself.
  static constexpr std::string_view own_id = R"("fleetgate")";

  void admit(const from_client& incoming);
  void begin(client_request request);
  bool refuse_if_full(const client_request& request, std::size_t parts);
  bool answer_alone(const client_request& request);
  bool advance(std::uint64_t number, open_request& open);
  bool answer_from_view(std::uint64_t number, open_request& open);
  bool route_request(std::uint64_t number, open_request& open);
  bool turn_away(const open_request& open, const failure& problem,
                 audit_kind kind = audit_kind::call);
  bool dispatch(std::uint64_t number, open_request& open, destination found);
  void try_again(std::uint64_t number);
  void finish(std::uint64_t number, to_client last, std::string_view outcome);
  void fail(std::uint64_t number, const failure& problem);
  void record(const open_request& open, std::string_view outcome,
              audit_kind kind = audit_kind::call) const;
  void cancel(std::string_view id);
  void abandon(std::uint64_t number);
  void reply(const exchange& to, to_client message);
  void reply(const client_request& request, to_client message);

  static void deliver(std::vector<delivery> deliveries);
  [[nodiscard]] std::string_view capabilities_of(const client_request& request) const;

  void ask_for_view();
  void doubt_roots();
  bool awaits_workspace(const client_request& request);
  bool awaits_newer_view();
  void resume_held();
  void on_roots(const rpc_message& answer);
  child_handle child_for(open_request& open, const route& way);
  void
  release_children(const std::function<bool(const child_slot&, const server_child&)>& is_outdated);

  void ask_legacy_client(std::uint64_t exchange, std::variant<server_asked, std::string> origin,
                         rpc_method method, std::string_view params);
  bool on_client_answer(const rpc_message_ptr& answer);
  void fetch_input(std::uint64_t number, open_request& open, const rpc_message& result);
  void send_retry(std::uint64_t number);
  void hand_out_questions(std::uint64_t number);
  bool resume_parked(const client_request& request);
  void cancel_question(const std::string& id, const open_question& question);
  void withdraw_question(const server_noticed& noticed);
  void drop_input_of(std::uint64_t number);
  time_point expire_input();

  static void take_login_answer(open_request& open, time_point now);
  bool awaits_login(const login_answer& answer);
  bool ask_for_login(std::uint64_t number, open_request& open, const destination& found);
  void offer_link(std::uint64_t number, open_request& open, const failure& problem);

  [[nodiscard]] std::optional<meta_tool> meta_tool_in(const client_request& request) const;
  static std::optional<failure> delegate(meta_tool tool, open_request& open);
  bool serve_meta_tool(meta_tool tool, std::uint64_t number, open_request& open);
  std::string_view instructions_for(const client_request& request);
  to_client list_tools(const client_request& request);
  std::optional<failure> begin_search(std::uint64_t number, meta_arguments& given);
  std::optional<failure> ask_fleet(std::uint64_t number, meta_arguments& given);
  [[nodiscard]] bool can_change_list(const client_request& request) const;
  outcome<std::string> load(const tool_selection& chosen, meta_arguments& given,
                            const open_request& open);
  outcome<std::string> unload(const tool_selection& chosen, const meta_arguments& given,
                              const open_request& open);
  std::string report_change(const loaded_tools::change& made, const tool_selection& chosen,
                            const client_request& request);
  void warm_up(open_request like, const route& server);
  void note_tool_use(const client_request& request);
  void announce_load(const client_request& request);
  void remind_of_load(const client_request& request);
  void tell_with(const client_request& request, splice notice);

  /// On the stream of that call, or on the standing one if there is no such call.
  void tell_legacy_client(std::uint64_t exchange, splice text);
  void announce(const catalog_view& before, const tool_menu& menu_before);
  void send_update(const server_noticed& noticed);
  void on_subscribed(const open_request& open);
  void unwatch_unless_wanted(const std::string& uri);
  void drop_listener(std::uint64_t number);
  void lose_watches(const child_handle& replaced);
  void renew_lost_watches();

  void listen(const client_request& request);
  void list_tasks(const client_request& request);
  void begin_own(std::uint64_t number, const client_request& cause, rpc_method method,
                 const std::string& target);
  std::uint64_t gather(const client_request& request, std::size_t parts,
                       std::vector<std::string> uris = {});
  void collect(to_client message);
  void acknowledge(const gathering& listen);
  void complete(const gathering& done);
  void drop_gathering(std::uint64_t exchange);

  void fail_requests(const failure& problem,
                     const std::function<bool(const open_request&)>& is_hit);
  [[nodiscard]] bool has_open(std::uint64_t exchange) const;
};

} // namespace fleetgate
