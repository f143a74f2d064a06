#pragma once

#include "adapters/io/channel.hpp"
#include "adapters/server/gate.hpp"
#include "messages/caller.hpp"
#include "messages/interfaces.hpp"
#include "messages/loop.hpp"

namespace fleetgate {

/// The protocol that `POST /api/attach` upgrades to: MCP's stdio framing.
inline constexpr std::string_view attachment_protocol = "mcp-stdio";

/// Takes over the connection of a `fleetgate stdio`, with a session that ends when it does.
void serve_attachment(loop& home, std::shared_ptr<gate> shared, audience who,
                      std::optional<tool_mode> tools, channel_ptr stream);

} // namespace fleetgate
