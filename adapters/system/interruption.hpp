#pragma once

#include "adapters/system/descriptor.hpp"

namespace fleetgate {

/// Makes the first SIGINT, SIGTERM or SIGHUP write a byte to `target`, in place of ending the
/// process. The same signal ends it the second time.
void write_when_interrupted(const descriptor& target);

/// Makes a crash print `message`, which must last, and exit with status 1.
void explain_crashes(std::string_view message);

} // namespace fleetgate
