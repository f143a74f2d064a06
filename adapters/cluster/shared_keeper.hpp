#pragma once

#include "adapters/cluster/membership.hpp"
#include "adapters/oauth/credential_keeper.hpp"

namespace fleetgate::cluster {

/// Keeps each login under a key of its own in etcd. A write fails if another node has changed that
/// login since this one last heard of it.
std::unique_ptr<oauth::credential_keeper> share_credentials(membership& node);

} // namespace fleetgate::cluster
