#pragma once

#include "messages/bytes.hpp"
#include "messages/caller.hpp"
#include "messages/catalog.hpp"
#include "messages/failure.hpp"
#include "messages/interfaces.hpp"
#include "messages/wire/rpc_message.hpp"

#include <boost/describe.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

/// Between a session, the supervisor and a child.
namespace fleetgate {

/// Names one of a session's children.
struct child_slot {
  std::string server;
  /// Empty for the child of the session's own workspace. Otherwise it stands for the roots that a
  /// modern client gives on request.
  std::string roots;

  auto operator<=>(const child_slot&) const = default;
};
BOOST_DESCRIBE_STRUCT(child_slot, (), (server, roots))

struct need_child {
  child_slot slot;
  audience who;
  session_handle session;
  /// Comes back in the answer, by which the session knows one for a workspace that it has left.
  std::uint64_t ticket = 0;
};
BOOST_DESCRIBE_STRUCT(need_child, (), (slot, who, session, ticket))

/// Each grant keeps the child running until its `release_child`, or the end of the session.
struct child_granted {
  child_slot slot;
  std::uint64_t ticket = 0;
  child_handle child;
  /// The revision of the registration that the child runs.
  std::uint64_t revision = 0;
};
BOOST_DESCRIBE_STRUCT(child_granted, (), (slot, ticket, child, revision))

struct child_refused {
  child_slot slot;
  std::uint64_t ticket = 0;
  failure problem;
};
BOOST_DESCRIBE_STRUCT(child_refused, (), (slot, ticket, problem))

struct release_child {
  child_handle child;
  session_handle session;
};
BOOST_DESCRIBE_STRUCT(release_child, (), (child, session))

/// Gets exactly one `call_answered`, `call_failed` or `call_needs_roots`, unless it is cancelled.
struct start_call {
  session_handle session;
  /// The session's number for the request.
  std::uint64_t exchange = 0;
  /// As the client sent it.
  rpc_message_ptr request;
  /// The JSON value that replaces the request's name, URI or reference.
  bytes target;
  /// What a legacy client declared in its handshake. Empty for a modern one.
  bytes capabilities;
  /// The least severe log messages that the client has asked for.
  std::optional<log_level> level;
  std::vector<parameter_header> headers;
  /// The `roots/list` result that a modern client has brought, if it has.
  bytes roots;
  std::string principal;
};
BOOST_DESCRIBE_STRUCT(start_call, (),
                      (session, exchange, request, target, capabilities, level, headers, roots,
                       principal))

/// Takes the place of the call's answer. Nothing was delivered.
struct call_needs_roots {
  std::uint64_t exchange = 0;
};
BOOST_DESCRIBE_STRUCT(call_needs_roots, (), (exchange))

/// Gets one `answer_server`, unless the server cancels it.
struct server_asked {
  /// The call that it belongs to, or 0 for the session as a whole.
  std::uint64_t exchange = 0;
  rpc_message_ptr request;
  child_handle child;
  /// Which of the child's handshakes it came under. A later one knows nothing of it.
  std::uint64_t greeting = 0;
};
BOOST_DESCRIBE_STRUCT(server_asked, (), (exchange, request, child, greeting))

struct answer_server {
  server_asked question;
  /// The result or the error, as a JSON object.
  bytes body;
  bool is_error = false;
};
BOOST_DESCRIBE_STRUCT(answer_server, (), (question, body, is_error))

struct server_noticed {
  /// As in `server_asked`.
  std::uint64_t exchange = 0;
  rpc_message_ptr notification;
  child_handle child;
  std::string server;
};
BOOST_DESCRIBE_STRUCT(server_noticed, (), (exchange, notification, child, server))

/// Undoes a `resources/subscribe` that went as a call.
struct end_subscription {
  session_handle session;
  std::string uri;
};
BOOST_DESCRIBE_STRUCT(end_subscription, (), (session, uri))

struct session_left {
  session_handle session;
};
BOOST_DESCRIBE_STRUCT(session_left, (), (session))

struct cancel_call {
  session_handle session;
  std::uint64_t exchange = 0;
};
BOOST_DESCRIBE_STRUCT(cancel_call, (), (session, exchange))

struct call_answered {
  std::uint64_t exchange = 0;
  /// As the server sent it.
  rpc_message_ptr answer;
  protocol_version server_version = latest_version;
  /// The server's lists changed during the call. A `lists_settled` will follow.
  bool lists_changing = false;
};
BOOST_DESCRIBE_STRUCT(call_answered, (), (exchange, answer, server_version, lists_changing))

struct call_progressed {
  std::uint64_t exchange = 0;
  rpc_message_ptr notification;
};
BOOST_DESCRIBE_STRUCT(call_progressed, (), (exchange, notification))

struct call_failed {
  std::uint64_t exchange = 0;
  failure problem;
};
BOOST_DESCRIBE_STRUCT(call_failed, (), (exchange, problem))

/// Gets one `lists_read` that is `requested`.
struct read_lists {};
BOOST_DESCRIBE_STRUCT(read_lists, (), ())

/// What a server listed, not yet checked.
struct raw_lists {
  server_traits traits;
  /// The JSON arrays of all pages, or nothing for a family that could not be read to its end.
  by_family<std::optional<std::vector<bytes>>> pages;
};
BOOST_DESCRIBE_STRUCT(raw_lists, (), (traits, pages))

/// Gets one `lists_settled`.
struct lists_read {
  child_handle child;
  /// Nothing if the server did not start.
  std::optional<raw_lists> lists;
  /// Why not all could be read.
  std::optional<failure> problem;
  /// Whether this answers `read_lists`.
  bool requested = false;
};
BOOST_DESCRIBE_STRUCT(lists_read, (), (child, lists, problem, requested))

struct lists_settled {
  /// For a child: the tools that its server's pin holds, by their names at the server.
  std::vector<std::string> held;
};
BOOST_DESCRIBE_STRUCT(lists_settled, (), (held))

enum class child_state : std::uint8_t { idle, starting, running, failed, ended };
BOOST_DESCRIBE_ENUM(child_state, idle, starting, running, failed, ended)

struct child_changed {
  child_handle child;
  child_state state = child_state::idle;
  /// One that runs has this while its breaker is open.
  std::optional<failure> problem;
  /// The id of its server's process, or 0.
  int process = 0;
  bool has_open_breaker = false;
};
BOOST_DESCRIBE_STRUCT(child_changed, (), (child, state, problem, process, has_open_breaker))

/// Each session that holds the child releases it, unless it has just found a use for it.
struct child_idle {
  child_handle child;
};
BOOST_DESCRIBE_STRUCT(child_idle, (), (child))

/// A task outlives the session that made it, so its child must too.
struct tasks_held {
  child_handle child;
  bool any = false;
};
BOOST_DESCRIBE_STRUCT(tasks_held, (), (child, any))

/// The child has begun afresh, and knows nothing of its earlier calls and subscriptions.
struct child_faulted {
  child_handle child;
  failure problem;
};
BOOST_DESCRIBE_STRUCT(child_faulted, (), (child, problem))

struct start_early {};
BOOST_DESCRIBE_STRUCT(start_early, (), ())

struct restart_child {};
BOOST_DESCRIBE_STRUCT(restart_child, (), ())

struct context_changed {
  registration_ptr server;
};
BOOST_DESCRIBE_STRUCT(context_changed, (), (server))

/// No call may be sent after this time, as another node could then run the server.
struct claim_holds {
  time_point until;
};
BOOST_DESCRIBE_STRUCT(claim_holds, (), (until))

struct retire {
  /// When calls that are still open are failed.
  time_point deadline = never;
};
BOOST_DESCRIBE_STRUCT(retire, (), (deadline))

} // namespace fleetgate
