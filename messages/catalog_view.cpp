#include "messages/catalog_view.hpp"

#include <algorithm>

namespace fleetgate {

const offered_tool* catalog_view::find_tool(const std::string& name) const {
  const auto found = routes[family::tools].find(name);
  if (found == routes[family::tools].end())
    return nullptr;
  const auto& position = found->second.position;
  return position ? &tools.at(*position) : nullptr;
}

std::span<const offered_tool> catalog_view::tools_of(const std::string& server) const {
  const auto first = first_tools.find(server);
  if (first == first_tools.end())
    return {};
  const auto rest = std::span{tools}.subspan(first->second);
  return {rest.begin(), std::ranges::partition_point(
                            rest, [&](const offered_tool& tool) { return tool.server == server; })};
}

} // namespace fleetgate
