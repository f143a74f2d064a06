#pragma once

#include "adapters/http/parser.hpp"
#include "adapters/server/gate.hpp"
#include "adapters/server/intent.hpp"
#include "adapters/server/response.hpp"
#include "messages/wire/rpc_message.hpp"

#include <optional>

namespace fleetgate {

enum class endpoint : std::uint8_t {
  mcp,
  api,
  health,
  readiness,
  resource_metadata,
  login,
  page,
  /// What only the nodes of a cluster ask of one another.
  member,
  /// The request is a signed-in browser's, whose proof only another node can check.
  foreign_sign_in,
};

/// A node gives it to one that has not proved to be a member. That one then counts it as away.
inline constexpr int misdirected_status = 421;

struct refusal {
  int status = 0;
  failure problem;
  /// The provider may have a new key that would turn this into an admission.
  bool may_await_keys = false;
};

/// Decides from its head alone whether a request's body is worth reading. If the endpoint needs a
/// token, `last` then has its caller.
boost::system::result<endpoint, refusal> admit(const http::head& request, gate& node,
                                               last_proof& last);

constexpr bool needs_token(endpoint target) {
  return target == endpoint::mcp || target == endpoint::api;
}

/// In the form that the endpoint's clients understand. One for lack of rights is audited.
void send_refusal(response& reply, const http::head& request, const refusal& refused,
                  const gate& node, const last_proof& last);

/// RFC 9728's document, which tells a client where to log in.
boost::json::object resource_metadata(const gate& node);

/// Counts what goes to servers against its caller's rate limit. Gives the refusal, if there is one.
std::optional<failure> charge(gate& node, const proof& proved, const from_client& single,
                              time_point now);
std::optional<failure> charge(gate& node, const proof& proved, const batch_from_client& batch,
                              time_point now);

/// The same over HTTP, where it writes the refusal. Returns whether the request may go on.
bool charge(gate& node, const proof& proved, const intent::converse& talk, time_point now,
            response& reply);

} // namespace fleetgate
