#pragma once

#include "messages/meta_tool.hpp"

#include <span>
#include <string>

namespace fleetgate {

/// The definitions of all meta-tools, as the inside of a JSON array.
std::string_view meta_definitions();

/// The parameters that its definition has.
std::span<const std::string> parameters_of(meta_tool tool);

} // namespace fleetgate
