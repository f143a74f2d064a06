#pragma once

#include "messages/wire/raw_json.hpp"

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace fleetgate {

/// The node's own tools, through which an agent reaches a catalog that is too large to list.
enum class meta_tool : std::uint8_t { find, call, call_read_only, load, unload, catalog, status };

inline constexpr auto meta_tool_names =
    std::to_array<std::string_view>({"find_tools", "call_tool", "call_readonly_tool", "load_tools",
                                     "unload_tools", "list_catalog", "fleet_status"});

constexpr std::string_view to_string(meta_tool tool) {
  return meta_tool_names.at(static_cast<std::size_t>(tool));
}

/// Takes the name as a JSON string.
inline std::optional<meta_tool> parse_meta_tool(std::string_view value) {
  for (std::size_t index = 0; index < meta_tool_names.size(); ++index)
    if (raw::says(value, meta_tool_names[index]))
      return static_cast<meta_tool>(index);
  return std::nullopt;
}

/// Whether it stands for a call of another tool.
constexpr bool delegates(meta_tool tool) {
  return tool == meta_tool::call || tool == meta_tool::call_read_only;
}

} // namespace fleetgate
