#pragma once

#include "actors/session/references.hpp"
#include "messages/catalog_view.hpp"
#include "messages/child_messages.hpp"
#include "messages/session_messages.hpp"

#include <boost/describe.hpp>

namespace fleetgate {

/// A client's request, the same in both eras.
struct client_request {
  exchange from;
  rpc_message_ptr message;
  protocol_version version = latest_version;
  /// See `from_client`.
  std::optional<std::vector<parameter_header>> headers;
  std::optional<tool_mode> tools;
  std::string span;
};
BOOST_DESCRIBE_STRUCT(client_request, (), (from, message, version, headers, tools, span))

/// What a client is sent for a request, in its own era and under its own id.
namespace answers {

/// A server's answer. Its result or error passes as it was written, but for what belongs to an era.
to_client relay(const client_request& request, const call_answered& answered,
                std::vector<edit> edits = {});

/// A server's progress, under the client's own token.
to_client progress(const client_request& request, const rpc_message_ptr& notification);

to_client fail(const client_request& request, const failure& problem);

/// A meta-tool's failure is always a result, as it is the model that must mend its arguments.
to_client fail_meta_tool(const client_request& request, const failure& problem);

/// A meta-tool's result. `object` is JSON.
to_client structured(const client_request& request, std::string_view object, bool is_error = false);

/// The meta-tools, and these definitions.
to_client short_list(const client_request& request, std::span<const std::string_view> tools);

/// The page of a list that the request's cursor names.
to_client list(const client_request& request, const catalog_view& view, family which);

/// A result of the node's own. `members` is the inside of the object.
to_client result(const client_request& request, std::string_view members = {});

/// The answer to a request that a server with these traits need not see, if it is one.
std::optional<to_client> without_server(const client_request& request, const server_traits& traits,
                                        bool watches_too_much);

/// For a modern client. `capability` is a name, or two with a dot between them.
to_client missing_capability(const client_request& request, std::string_view capability);

to_client header_mismatch(const client_request& request, const failure& problem);
to_client no_such_method(const client_request& request);

} // namespace answers
} // namespace fleetgate
