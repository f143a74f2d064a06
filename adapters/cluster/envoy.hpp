#pragma once

#include "adapters/cluster/membership.hpp"
#include "messages/interfaces.hpp"
#include "messages/loop.hpp"

namespace fleetgate::cluster {

inline constexpr std::string_view probe_path = "/cluster/probe";
inline constexpr std::string_view reference_path = "/cluster/reference";

/// Acts for the supervisor in the cluster. It must be spawned before the node joins.
cluster_handle spawn_envoy(loop& home, membership& node, replica_handle store);

} // namespace fleetgate::cluster
