#pragma once

#include "adapters/store/catalog_store.hpp"
#include "messages/interfaces.hpp"
#include "messages/loop.hpp"

namespace fleetgate {

using store_writer_handle = store_handle::extend_with<archive_handle, replica_handle>;

/// On a loop that may block. `served` is what has been read from `store`.
store_writer_handle spawn_store(loop& home, catalog_store store, snapshot_ptr served);

} // namespace fleetgate
