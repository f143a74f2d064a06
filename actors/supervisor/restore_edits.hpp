#pragma once

#include "messages/catalog.hpp"
#include "messages/control_messages.hpp"

namespace fleetgate::edits {

/// Makes the draft what `saved` was. Servers that are the same in both go on running, and the
/// others get `revision`.
import_report restore(snapshot& draft, const snapshot& saved, std::uint64_t revision);

} // namespace fleetgate::edits
