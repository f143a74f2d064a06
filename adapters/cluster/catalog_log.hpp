#pragma once

#include "adapters/etcd/client.hpp"
#include "adapters/store/record_authority.hpp"
#include "adapters/store/secret_box.hpp"

#include <memory>

namespace fleetgate::cluster {

/// The catalog in etcd, with `mirror` as this node's copy.
///
/// A transaction of etcd takes 128 keys and 1.5 MiB, and a commit can have thousands. So each
/// commit's records are packed, sealed and written in parts that nothing refers to yet. One
/// transaction then adds the pack to the list in the head, if that is still as its writer read it.
std::shared_ptr<record_authority> open_catalog_log(etcd::access to, record_store mirror,
                                                   secret_box box);

} // namespace fleetgate::cluster
