#pragma once

#include "adapters/system/process.hpp"

#include <string_view>

/// The *reaper* is this program once more, started with the first server. It forks each server's
/// keeper, which the node cannot do as it has threads and much memory, and it outlives the node
/// until the last of their descendants has ended.
namespace fleetgate {

/// The `argv[0]` that makes the program the reaper. `pkill fleetgate` does not match it.
inline constexpr std::string_view reaper_name = "mcp-reaper";

/// Takes orders on standard input until the node has gone.
void run_reaper();

struct kept_process {
  running_process process;
  /// From and to its keeper; see keeper.hpp. An order that comes too late must not close the way
  /// of the report.
  descriptor reports;
  descriptor orders;
};

/// Blocks until the program is loaded. A failure's message is the system's.
outcome<kept_process> start_kept_process(const process_plan& plan);

} // namespace fleetgate
