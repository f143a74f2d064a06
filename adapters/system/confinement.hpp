#pragma once

#include <string>
#include <vector>

namespace fleetgate {

/// Puts these files and directories out of reach of this process and all that it starts, for good.
/// It must have one thread. Returns 0, or the number of an error.
///
/// It covers them in a mount namespace of its own, and then enters a second user namespace, in
/// which the kernel lets nobody take those covers off. Nor can it look through /proc at a process
/// outside.
int confine(const std::vector<std::string>& hidden);

/// Whether the system allows that. Call it before there are threads.
bool can_confine();

} // namespace fleetgate
