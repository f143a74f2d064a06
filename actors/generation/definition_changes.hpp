#pragma once

#include "messages/audit_entry.hpp"
#include "messages/catalog.hpp"

#include <vector>

namespace fleetgate {

/// Each tool that a server has added, changed or dropped between two generations, with a diff. A
/// server's first listing is no change.
std::vector<audit_entry> definition_changes(const snapshot& before, const snapshot& after);

} // namespace fleetgate
