#pragma once

#include "adapters/cli/command_line.hpp"
#include "adapters/cluster/membership.hpp"
#include "adapters/store/catalog_store.hpp"

namespace fleetgate {

outcome<etcd::access> etcd_access_for(const node_settings& settings);

/// `address` is the URL at which the node listens.
outcome<cluster::identity> identity_for(const serve_order& order, const secret& owner_token,
                                        const std::string& address);

/// Catches up with etcd, or begins a catalog there. If etcd is away, it gives the node's last copy.
outcome<catalog_store> open_shared_store(const serve_order& order);

} // namespace fleetgate
