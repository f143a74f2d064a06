#pragma once

namespace fleetgate {

/// Lets the served loop go first where it shares a core with this thread.
void give_way_to_calls();

} // namespace fleetgate
