#pragma once

#include "messages/bytes.hpp"
#include "messages/failure.hpp"
#include "messages/inspection_messages.hpp"
#include "messages/interfaces.hpp"
#include "messages/registration.hpp"
#include "messages/wire/rpc_message.hpp"

#include <boost/describe.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

/// Between a child and the link to its server. A child has one link at a time: `link_opened` is a
/// link's first message, and `link_closed` its last.
namespace fleetgate {

struct open_link {
  registration_ptr server;
  /// The caller's directory, or empty for the one in which the server was imported.
  std::string directory;
  child_handle child;
  /// The process must not reach the node's files or its socket.
  bool is_confined = false;
  /// Whose login it is to use. Empty if it serves nobody, or all.
  std::string principal;
};
BOOST_DESCRIBE_STRUCT(open_link, (), (server, directory, child, is_confined, principal))

struct link_opened {
  link_handle link;
  /// The id of the server's process, or 0 for a remote server.
  int process = 0;
};
BOOST_DESCRIBE_STRUCT(link_opened, (), (link, process))

struct link_closed {
  /// What the server did, to follow its name: "exited with status 1".
  std::string cause;
  /// Why it was never opened, if that is for lack of its user's secrets.
  std::optional<failure> refusal;
};
BOOST_DESCRIBE_STRUCT(link_closed, (), (cause, refusal))

/// The server is about to be given these, so what it says must be kept clear of them. It may come
/// before `link_opened`.
struct credentials_used {
  std::vector<secret> values;
};
BOOST_DESCRIBE_STRUCT(credentials_used, (), (values))

struct close_link {};
BOOST_DESCRIBE_STRUCT(close_link, (), ())

struct to_server {
  /// Names the transfer in what the link reports. For a request it is the JSON-RPC id.
  std::uint64_t transfer = 0;
  splice text;
  bool is_request = true;
  // The rest is for HTTP, whose headers repeat parts of the message.
  rpc_method method = rpc_method::other;
  /// Nothing for `initialize`, which settles it.
  std::optional<protocol_version> version;
  /// The name or URI, as a JSON string.
  bytes target;
  std::vector<parameter_header> headers;
};
BOOST_DESCRIBE_STRUCT(to_server, (), (transfer, text, is_request, method, version, target, headers))

struct open_server_stream {
  std::uint64_t transfer = 0;
  protocol_version version = latest_legacy_version;
};
BOOST_DESCRIBE_STRUCT(open_server_stream, (), (transfer, version))

struct abort_transfer {
  std::uint64_t transfer = 0;
};
BOOST_DESCRIBE_STRUCT(abort_transfer, (), (transfer))

struct from_server {
  rpc_message_ptr message;
  /// The HTTP exchange on which it came, or 0 on a pipe.
  std::uint64_t transfer = 0;
};
BOOST_DESCRIBE_STRUCT(from_server, (), (message, transfer))

struct transfer_accepted {
  std::uint64_t transfer = 0;
};
BOOST_DESCRIBE_STRUCT(transfer_accepted, (), (transfer))

enum class transfer_fault : std::uint8_t {
  /// The server could not be reached, or the exchange broke off.
  broken,
  /// The server answered, but not with MCP.
  refused,
  /// The server has forgotten the session, and so did nothing.
  stale_session,
};
BOOST_DESCRIBE_ENUM(transfer_fault, broken, refused, stale_session)

struct transfer_failed {
  std::uint64_t transfer = 0;
  transfer_fault fault = transfer_fault::broken;
  /// Its message follows the server's name, as in `link_closed`.
  failure problem;
};
BOOST_DESCRIBE_STRUCT(transfer_failed, (), (transfer, fault, problem))

inline failure malformed_answer(const bad_message& bad) {
  return {failure_code::child_unavailable, "sent a malformed answer: " + bad.reason, false, true};
}

} // namespace fleetgate
