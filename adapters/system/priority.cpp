#include "adapters/system/priority.hpp"

#include <sys/resource.h>

namespace fleetgate {

void give_way_to_calls() {
  // On Linux each thread has a priority of its own. This one still gets a quarter of a busy core.
  setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + 5);
}

} // namespace fleetgate
