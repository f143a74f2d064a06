#pragma once

#include "messages/catalog_view.hpp"

#include <string>
#include <string_view>

namespace fleetgate {

/// "; did you mean a or b?", or nothing if no tool of the view has a name like this one.
std::string suggest_tools(const catalog_view& view, std::string_view name);

} // namespace fleetgate
