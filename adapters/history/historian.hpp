#pragma once

#include "adapters/history/history_store.hpp"

namespace fleetgate {

/// Keeps the graph's past in `directory`, on a loop that may block. If it cannot, only queries of
/// the past fail.
history_handle spawn_historian(loop& home, std::filesystem::path directory,
                               history_retention keeps);

} // namespace fleetgate
