#pragma once

#include "actors/session/answers.hpp"
#include "actors/session/loaded_tools.hpp"
#include "messages/tool_mode.hpp"

#include <boost/describe.hpp>

namespace fleetgate {

/// Decides which tools a session's client is listed.
struct tool_menu {
  tool_mode node_mode = tool_mode::automatic;
  /// These are for a session that has one client.
  std::optional<tool_mode> client_mode;
  /// What `auto` meant at the first list, and so goes on meaning.
  std::optional<bool> auto_searches;
  loaded_tools loaded;

  [[nodiscard]] bool searches(const catalog_view& view, const client_request& request) const;

  /// The definitions that are listed beside the meta-tools. Nothing if all tools are listed.
  [[nodiscard]] std::optional<std::vector<std::string_view>>
  short_list(const catalog_view& view, const client_request& request) const;

  void settle(const catalog_view& view);
};
BOOST_DESCRIBE_STRUCT(tool_menu, (), (node_mode, client_mode, auto_searches, loaded))

} // namespace fleetgate
