#pragma once

namespace fleetgate {

/// Sends the node's log to standard error, as text or as one JSON object a line.
void begin_logging(bool as_json);

} // namespace fleetgate
