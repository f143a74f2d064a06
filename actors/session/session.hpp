#pragma once

#include "messages/interfaces.hpp"
#include "messages/loop.hpp"
#include "messages/tool_mode.hpp"

namespace fleetgate {

session_handle spawn_session(loop& home, const open_session& request, supervisor_handle supervisor,
                             generation_handle generation, audit_handle audit, tool_mode tools);

} // namespace fleetgate
