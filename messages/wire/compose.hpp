#pragma once

#include "messages/bytes.hpp"
#include "messages/failure.hpp"
#include "messages/wire/protocol.hpp"
#include "messages/wire/rpc_message.hpp"

#include <boost/json/object.hpp>

#include <cstdint>
#include <string_view>

/// Writes the envelopes of JSON-RPC messages. Ids, bodies and data are JSON text.
namespace fleetgate::compose {

/// Writes an object member by member, and closes it when it goes out of scope.
class object {
public:
  explicit object(splice& out) : out_(out) { out_ << "{"; }
  ~object() { out_ << "}"; }
  object(const object&) = delete;
  object& operator=(const object&) = delete;

  /// Begins a member, whose value the caller then writes. `name` needs no escapes.
  splice& member(std::string_view name) { return separate() << "\"" << name << "\":"; }

  void copy(const raw::member& original) { separate() << original.whole(); }

  /// Passes on a member of `source` as it was written.
  void copy(const rpc_message_ptr& source, const raw::member& original) {
    separate().share(source, original.whole());
  }

private:
  splice& separate() { return std::exchange(empty_, false) ? out_ : out_ << ","; }

  splice& out_;
  bool empty_ = true;
};

/// A request up to its parameters. The caller writes those, and the closing brace.
splice open_request(std::uint64_t id, rpc_method method);

/// An answer up to the object under `kind`, `result` or `error`. The caller writes that, and the
/// closing brace.
splice open_answer(std::string_view id, std::string_view kind);

splice request(std::uint64_t id, rpc_method method, std::string_view params);
/// `method` is a JSON string.
splice request(std::string_view id, std::string_view method, std::string_view params);
splice notification(rpc_method method, std::string_view params = {});
splice result(std::string_view id, std::string_view body);

/// With an empty `id`, the error names no request.
splice error(std::string_view id, int code, std::string_view message, std::string_view data = {});

/// An error with `problem` as its data.
splice error(std::string_view id, int code, const failure& problem);

/// How a failure in the gateway answers a request. A tool call's becomes a result, so that the
/// model can react, unless the call itself is at fault.
splice failure_answer(const rpc_message& request, const failure& problem);

/// A tool call's failure as a result, whatever its code.
splice failure_result(const rpc_message& request, const failure& problem);

/// A result of the node's own, in the request's era. `members` is the inside of the object.
splice own_result(const rpc_message& request, std::string_view members = {});

/// The member that ties a message to the subscription with this request id.
std::string subscription_meta(std::string_view id);

/// A message that the node has composed itself, as if a peer had sent it.
rpc_message_ptr as_message(const splice& text);

/// The error for a text that `rpc_message::parse` has refused.
splice refusal(const bad_message& bad);

failure request_too_large();
/// For a request whose id could not be read.
splice too_large();

splice missing_meta(std::string_view id, std::string_view key);
splice unsupported_version(std::string_view id, std::string_view requested);

/// What a modern list or discovery result of the node's own has beside its data.
void add_modern_members(object& result);

/// Newest first.
boost::json::array supported_versions();

/// The node's name and version, as MCP's `Implementation`.
const boost::json::object& implementation();

/// The `_meta` of a modern request that the node makes for itself.
boost::json::object own_request_meta();

} // namespace fleetgate::compose
