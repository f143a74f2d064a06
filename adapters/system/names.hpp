#pragma once

#include <string>

namespace fleetgate {

std::string machine_name();

/// What `top -H` and a debugger call this thread.
void name_thread(const char* name);

} // namespace fleetgate
