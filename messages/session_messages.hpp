#pragma once

#include "messages/bytes.hpp"
#include "messages/caller.hpp"
#include "messages/failure.hpp"
#include "messages/interfaces.hpp"
#include "messages/secret.hpp"
#include "messages/tool_mode.hpp"
#include "messages/wire/rpc_message.hpp"

#include <boost/describe.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

/// Between a client's connection, the supervisor and a session.
namespace fleetgate {

/// A request and all that is sent in answer to it.
struct exchange {
  client_handle client;
  /// Chosen by the adapter, and unique within the session.
  std::uint64_t number = 0;
};
BOOST_DESCRIBE_STRUCT(exchange, (), (client, number))

/// Begins the `requestState` of a parked call.
inline constexpr std::string_view state_mark = "fleetgate:";

struct open_session {
  audience who;
  exchange from;
  /// Seals the `requestState` of the session's parked calls.
  secret seal;
  /// Whether the client's streams can break while the session lasts, as on legacy HTTP.
  bool is_resumable = false;
  /// Otherwise it only looks at the fleet, and does not show in the graph.
  bool is_agent = true;
  /// Ends each `requestState`; see `node_mark`.
  std::string mark;
};
BOOST_DESCRIBE_STRUCT(open_session, (), (who, from, seal, is_resumable, is_agent, mark))

struct session_opened {
  std::uint64_t exchange = 0;
  session_handle session;
};
BOOST_DESCRIBE_STRUCT(session_opened, (), (exchange, session))

struct session_refused {
  std::uint64_t exchange = 0;
  failure problem;
};
BOOST_DESCRIBE_STRUCT(session_refused, (), (exchange, problem))

/// A request gets exactly one `to_client` that is `last`. Other messages get none.
struct from_client {
  rpc_message_ptr message;
  exchange from;
  /// Set for a modern HTTP request, which must bring those that its tool asks for.
  std::optional<std::vector<parameter_header>> headers;
  /// What the client's URL or command line asks for.
  std::optional<tool_mode> tools;
  /// If the request is traced, the ids of its span, which come back in its `audit_entry`.
  std::string span;
};
BOOST_DESCRIBE_STRUCT(from_client, (), (message, from, headers, tools, span))

/// Gets exactly one `to_client` that is `last`, with no text if the batch holds no request.
struct batch_from_client {
  std::vector<std::string> texts;
  exchange from;
};
BOOST_DESCRIBE_STRUCT(batch_from_client, (), (texts, from))

struct make_resumable {
  exchange from;
};
BOOST_DESCRIBE_STRUCT(make_resumable, (), (from))

struct open_stream {
  exchange from;
  /// The `Last-Event-ID`, if the client resumes a stream.
  std::string last_event;
};
BOOST_DESCRIBE_STRUCT(open_stream, (), (from, last_event))

struct exchange_dropped {
  std::uint64_t exchange = 0;
};
BOOST_DESCRIBE_STRUCT(exchange_dropped, (), (exchange))

/// How an answer stands in HTTP. Only modern errors are not `ok`.
enum class answer_status : std::uint8_t { ok, bad_request, no_such_method };
BOOST_DESCRIBE_ENUM(answer_status, ok, bad_request, no_such_method)

struct to_client {
  std::uint64_t exchange = 0;
  /// One JSON-RPC message, or nothing if the exchange ends without one.
  splice text;
  bool last = true;
  answer_status status = answer_status::ok;
  /// Its id on a stream that can be resumed.
  std::string event;
};
BOOST_DESCRIBE_STRUCT(to_client, (), (exchange, text, last, status, event))

/// These name resources and tasks that no list shows.
struct references_given {
  std::string principal;
  std::string server;
  std::vector<std::string> references;
};
BOOST_DESCRIBE_STRUCT(references_given, (), (principal, server, references))

struct find_reference {
  std::string principal;
  std::string reference;
  session_handle session;
  std::uint64_t exchange = 0;
};
BOOST_DESCRIBE_STRUCT(find_reference, (), (principal, reference, session, exchange))

struct reference_found {
  std::string reference;
  /// Empty if this principal was never given it.
  std::string server;
  std::uint64_t exchange = 0;
};
BOOST_DESCRIBE_STRUCT(reference_found, (), (reference, server, exchange))

struct close_session {};
BOOST_DESCRIBE_STRUCT(close_session, (), ())

struct session_ended {
  session_handle session;
};
BOOST_DESCRIBE_STRUCT(session_ended, (), (session))

} // namespace fleetgate
