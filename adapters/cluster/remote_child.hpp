#pragma once

#include "adapters/cluster/membership.hpp"
#include "messages/cluster_messages.hpp"
#include "messages/loop.hpp"

namespace fleetgate::cluster {

/// Answers the session's need with a child that passes all on to the one that `holder` runs.
void spawn_remote_child(loop& home, io_context& io, const std::string& own_name, member holder,
                        reach_child order);

/// Why a server cannot be served while the node that runs it is away.
failure holder_is_away(const std::string& server, const std::string& holder,
                       std::string_view cause);

} // namespace fleetgate::cluster
