#include "adapters/system/names.hpp"

#include <sys/prctl.h>
#include <sys/utsname.h>

namespace fleetgate {

std::string machine_name() {
  utsname system{};
  uname(&system);
  return static_cast<const char*>(system.nodename);
}

void name_thread(const char* name) {
  prctl(PR_SET_NAME, name);
}

} // namespace fleetgate
