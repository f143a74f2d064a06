#pragma once

#include "adapters/cli/node_client.hpp"

namespace fleetgate {

/// `fleetgate stdio`: carries lines between a client and the node, through the node's restarts,
/// until the client's input ends and its requests are answered.
std::optional<failure> run_stdio_bridge(const node_client& node,
                                        const node_client::session_options& options);

} // namespace fleetgate
