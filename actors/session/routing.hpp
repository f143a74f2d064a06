#pragma once

#include "actors/session/reference_memory.hpp"
#include "messages/catalog_view.hpp"
#include "messages/wire/rpc_message.hpp"

namespace fleetgate {

/// Where a request goes.
struct destination {
  const route* way = nullptr;
  /// The JSON value that the server gets for the request's name, URI, reference or task id.
  bytes target;
};

/// Routes a request by table. What the view lacks is `not-found`, whether or not it exists for
/// others.
outcome<destination> find_destination(const catalog_view& view, const rpc_message_ptr& request,
                                      const reference_memory& given = {});

/// Why a name leads nowhere.
failure absence_of(const catalog_view& view, family which, const std::string& name);

/// The link or task that a request names, as `reference_memory` has it. Empty if it names neither.
std::string reference_in(const rpc_message& request);

struct named_target {
  /// "name", "uri" or "taskId". Empty for a request that goes to no one server.
  std::string_view key;
  std::string text;
};

/// What a request is for. For a completion, that is its prompt or template.
named_target target_of(const rpc_message& request);

/// Whether a request that leads nowhere names something that exists for others.
bool is_denied(const catalog_view& view, const rpc_message& request);

/// Where a URI goes that nothing routes and nobody was given, if only one server could have it. A
/// name goes, with no target, to the server that might list it after a login.
outcome<destination> last_resort(const catalog_view& view, const rpc_message_ptr& request,
                                 failure otherwise);

/// The `Mcp-Param-*` headers that a tool call's arguments make. If the client had to send them too,
/// they are compared, and those that the tool does not know are passed on.
outcome<std::vector<parameter_header>>
parameter_headers(const route& tool, const rpc_message& call,
                  const std::optional<std::vector<parameter_header>>& sent);

} // namespace fleetgate
