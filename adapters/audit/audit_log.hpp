#pragma once

#include "adapters/audit/audit_store.hpp"
#include "adapters/io/channel.hpp"
#include "adapters/telemetry/instruments.hpp"
#include "messages/interfaces.hpp"
#include "messages/loop.hpp"

namespace fleetgate {

struct audit_handles {
  audit_handle audit;
  /// Takes `node_stopped`, and passes it on once the last entries are written.
  host_handle closer;
};

/// Gathers entries on the loop, and writes them in batches on another thread.
audit_handles spawn_audit_log(loop& home, io_context& io, std::filesystem::path directory,
                              audit_retention keep, host_handle host, instruments& measured);

} // namespace fleetgate
