#pragma once

#include "adapters/cli/command_line.hpp"
#include "adapters/store/catalog_store.hpp"
#include "adapters/system/descriptor.hpp"

namespace fleetgate {

/// A data directory that this process has made its own.
struct node_files {
  descriptor lock;
  secret owner_token;
  catalog_store store;
  /// Verified, and read before any child starts.
  snapshot_ptr catalog;
  credential_table credentials;
};

/// Takes the lock, makes what a first start needs, and reads the catalog.
outcome<node_files> open_node_files(const serve_order& order);

} // namespace fleetgate
