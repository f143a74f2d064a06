#include "actors/session/tool_menu.hpp"

#include "messages/limits.hpp"
#include "messages/meta_tool.hpp"

namespace fleetgate {
namespace {

bool is_large(const catalog_view& view) {
  return view.tools.size() > limits::listed_tools;
}

} // namespace

bool tool_menu::searches(const catalog_view& view, const client_request& request) const {
  const auto mode =
      client_mode.value_or(request.tools.value_or(view.rights.tools().value_or(node_mode)));
  return mode == tool_mode::automatic ? auto_searches.value_or(is_large(view))
                                      : mode == tool_mode::search;
}

std::optional<std::vector<std::string_view>>
tool_menu::short_list(const catalog_view& view, const client_request& request) const {
  if (!searches(view, request))
    return std::nullopt;
  const bool modern = is_modern(request.version);
  std::vector<std::string_view> definitions;
  const auto add = [&](const offered_tool& tool) {
    // A client refuses a list that has a name twice. `call_tool` still reaches such a tool.
    if (std::ranges::count(meta_tool_names, tool.name) == 0)
      definitions.push_back((modern ? tool.definition : tool.legacy_definition).view());
  };
  for (const auto position : view.always_loaded)
    add(view.tools.at(position));
  if (!modern)
    for (const auto* const tool : loaded.in(view))
      add(*tool);
  return definitions;
}

void tool_menu::settle(const catalog_view& view) {
  auto_searches = auto_searches.value_or(is_large(view));
}

} // namespace fleetgate
