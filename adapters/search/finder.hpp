#pragma once

#include "messages/interfaces.hpp"
#include "messages/loop.hpp"

namespace fleetgate {

/// Give it a loop of its own: reading a large catalog takes a while, and no call may wait for that.
finder_handle spawn_finder(loop& home);

} // namespace fleetgate
