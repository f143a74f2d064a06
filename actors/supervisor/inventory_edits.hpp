#pragma once

#include "messages/control_messages.hpp"

namespace fleetgate {

/// Replaces the services and devices of the order's file. See `import_report::declared`.
std::vector<import_outcome> import_inventory(snapshot& draft, const import_servers& order);

} // namespace fleetgate
