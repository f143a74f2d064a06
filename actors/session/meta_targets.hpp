#pragma once

#include "actors/session/loaded_tools.hpp"
#include "actors/session/meta_arguments.hpp"
#include "actors/session/meta_results.hpp"

/// Finds in a view the tools and servers that a meta-tool's arguments name.
namespace fleetgate::meta_targets {

/// From `tools` and `servers`.
tool_selection selection(meta_arguments& given, const catalog_view& view);

/// From `server` or `cursor`.
outcome<meta_results::fleet_page> page(meta_arguments& given, const catalog_view& view);

} // namespace fleetgate::meta_targets
