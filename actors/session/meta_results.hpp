#pragma once

#include "actors/session/loaded_tools.hpp"
#include "messages/search_messages.hpp"

#include <string>

/// What the meta-tools answer, each as a JSON object.
namespace fleetgate::meta_results {

std::string found(const tools_found& search);

/// `listed` counts the tools that are loaded now.
std::string changed_list(const loaded_tools::change& made, const tool_selection& chosen,
                         std::size_t listed);

/// For a client whose list stays as it is.
std::string definitions(const tool_selection& chosen);

/// Which servers a call of `list_catalog` or `fleet_status` is for.
struct fleet_page {
  std::set<std::string> servers;
  /// One server was named, and is shown in detail.
  bool is_detailed = false;
  std::string next_cursor;
};

std::string catalog(const fleet_report& fleet, const fleet_page& page, const catalog_view& view);
std::string status(const fleet_report& fleet, const fleet_page& page, const catalog_view& view);

} // namespace fleetgate::meta_results
