#pragma once

#include "adapters/system/descriptor.hpp"

namespace fleetgate {

/// Makes the first SIGINT, SIGTERM or SIGHUP write a byte to `target`, in place of ending the
/// process. The same signal ends it the second time.
void write_when_interrupted(const descriptor& target);

} // namespace fleetgate
