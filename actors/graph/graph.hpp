#pragma once

#include "messages/interfaces.hpp"
#include "messages/loop.hpp"

namespace fleetgate {

/// Its groups share `home` with it. It must get a catalog before its first query.
graph_handle spawn_graph(loop& home, history_handle history);

} // namespace fleetgate
