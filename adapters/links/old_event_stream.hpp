#pragma once

#include "adapters/links/mcp_transfer.hpp"

namespace fleetgate {

/// Tries the HTTP+SSE transport of 2024-11-05 on a server that has refused `initialize`: one stream
/// that names where to post messages, and then carries all that the server sends. If the server has
/// no such stream either, `initialize` fails with `refusal`.
void open_old_event_stream(const upstream_session_ptr& session, to_server initialize,
                           failure refusal, bool is_repeated = false);

} // namespace fleetgate
