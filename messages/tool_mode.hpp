#pragma once

#include <boost/describe.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace fleetgate {

/// Which tools a client is listed. Where a caller's profiles differ, the later one wins.
enum class tool_mode : std::uint8_t {
  /// `all` for a small catalog, and `search` for a large one.
  automatic,
  all,
  /// The meta-tools, and those that are loaded.
  search,
};
BOOST_DESCRIBE_ENUM(tool_mode, automatic, all, search)

inline constexpr auto tool_mode_names = std::to_array<std::string_view>({"auto", "all", "search"});

inline constexpr std::string_view tool_mode_advice = R"("tools" must be "auto", "all" or "search")";

constexpr std::string_view to_string(tool_mode mode) {
  return tool_mode_names.at(static_cast<std::size_t>(mode));
}

constexpr std::optional<tool_mode> parse_tool_mode(std::string_view name) {
  const auto* const found = std::ranges::find(tool_mode_names, name);
  if (found == tool_mode_names.end())
    return std::nullopt;
  return static_cast<tool_mode>(found - tool_mode_names.begin());
}

} // namespace fleetgate
