#pragma once

#include "messages/interfaces.hpp"
#include "messages/loop.hpp"

namespace fleetgate {

/// Asks each actor on a roll how it is, and reports also those that do not answer.
inspector_handle spawn_inspector(loop& home);

} // namespace fleetgate
