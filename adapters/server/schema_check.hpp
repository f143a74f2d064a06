#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace fleetgate {

/// Why `arguments` do not fit the `inputSchema` of a tool's `definition`, if so. A schema is a
/// server's text, so this follows only its own references, runs no pattern of it, and lets pass
/// what it cannot judge within `limits::schema_steps`.
std::optional<std::string> argument_fault(std::string_view definition, std::string_view arguments);

} // namespace fleetgate
