#pragma once

#include "adapters/io/channel.hpp"
#include "adapters/server/gate.hpp"

namespace fleetgate {

/// Serves one client's HTTP requests, one after the other.
void serve_connection(loop& home, std::shared_ptr<gate> shared, channel_ptr stream, seat_ptr seat);

} // namespace fleetgate
