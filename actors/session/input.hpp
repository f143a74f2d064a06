#pragma once

#include "messages/bytes.hpp"
#include "messages/wire/rpc_message.hpp"

#include <map>
#include <optional>
#include <string>

/// The two forms in which a server asks a client for input: a legacy request, and a modern
/// `input_required` result with its retry.
namespace fleetgate::input {

/// By key. Each value is JSON.
using entries = std::map<std::string, std::string>;

/// The key under which the node asks a modern client for its roots before a call.
inline constexpr std::string_view roots_key = "fleetgate/roots";

/// The `roots/list` result that a retry brings under that key, or nothing.
inline std::string_view roots_brought_by(const rpc_message& request) {
  return raw::find(request.get("inputResponses"), roots_key);
}

/// The capability that this request needs and a client with these does not have, such as
/// "elicitation.url".
std::optional<std::string> missing_capability(std::string_view capabilities, rpc_method method,
                                              std::string_view params);

/// Whether the modern era lets such a request be answered with `input_required`.
constexpr bool can_ask_during(rpc_method method) {
  return method == rpc_method::tools_call || method == rpc_method::prompts_get ||
         method == rpc_method::resources_read;
}

/// Says that a capability is missing.
std::string lacks(std::string_view capability);

/// A request as it stands in `inputRequests`.
std::string as_entry(rpc_method method, std::string_view params);

/// An `input_required` result. `state` may be empty.
std::string required(const entries& requests, std::string_view state = {});

/// The requests in a legacy server's error -32042.
entries url_elicitations(const rpc_message& error);

/// Whether a retry says that the user turned one of those down.
bool declines_url(const rpc_message& request);

/// The `params` of a server's request, as a legacy client of this version can read them. `id` is
/// unique.
std::string for_legacy_client(rpc_method method, std::string_view params, std::string_view id,
                              protocol_version client);

/// A legacy client's request again, with the input that a modern server asked for. `state` is the
/// server's `requestState`, as JSON, or empty.
splice retry(const rpc_message_ptr& request, const entries& responses, std::string_view state);

} // namespace fleetgate::input
