#pragma once

#include "adapters/io/channel.hpp"
#include "messages/interfaces.hpp"
#include "messages/loop.hpp"

namespace fleetgate {

/// Runs all sources of the graph on `home`, whose I/O is `io`. It begins with what `history` has.
surveyor_handle spawn_surveyor(loop& home, io_context& io, graph_handle graph,
                               history_handle history);

} // namespace fleetgate
