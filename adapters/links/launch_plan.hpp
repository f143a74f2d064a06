#pragma once

#include "adapters/system/process.hpp"
#include "messages/registration.hpp"

namespace fleetgate {

/// How to start this entry's process for a caller in `workspace`, which may be empty. It looks at
/// the file system, and so may block. A failure's message is the cause alone.
outcome<process_plan> plan_launch(const server_entry& entry, const std::string& workspace);

/// Why the process could not be run from where it was imported, if so. It may block too.
std::optional<failure> launcher_fault(const server_entry& entry);

} // namespace fleetgate
