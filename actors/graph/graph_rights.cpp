#include "actors/graph/graph_rights.hpp"

#include "actors/rules/isolation.hpp"

#include <algorithm>

namespace fleetgate {

bool graph_rights::shows_agent(std::string_view name) const {
  return is_admin() || std::ranges::count(rights_.agents(), name) > 0;
}

bool graph_rights::shows_server(const std::string& server) const {
  return is_admin() || shows(rights_, server);
}

bool graph_rights::lets_reach(std::string_view agent, const std::string& server) const {
  return shows(access::of_agent(catalog_.profiles, std::string{agent}), server);
}

bool graph_rights::shows(const access& rights, const std::string& server) const {
  const auto found = catalog_.servers.find(server);
  return found != catalog_.servers.end() &&
         rights.shows(*found->second, catalog_.listing_for({server, principal_}).get());
}

/// Among those that the viewer sees.
bool graph_rights::any_tool(
    const std::string& server,
    std::predicate<const registration&, const component&> auto&& holds) const {
  const auto listed = catalog_.listing_for({server, principal_});
  if (!listed)
    return false;
  const auto& owner = *catalog_.servers.at(server);
  return std::ranges::any_of(listed->components[family::tools], [&](const component& tool) {
    return tool.lifecycle == component_lifecycle::served &&
           (is_admin() || rights_.allows(owner, family::tools, tool)) && holds(owner, tool);
  });
}

bool graph_rights::lets_call(std::string_view agent, const std::string& server) const {
  const auto theirs = access::of_agent(catalog_.profiles, std::string{agent});
  return any_tool(server, [&](const registration& owner, const component& tool) {
    return theirs.allows(owner, family::tools, tool);
  });
}

std::vector<std::string> graph_rights::tools_of(const std::string& server) const {
  std::vector<std::string> names;
  any_tool(server, [&](const registration& /*owner*/, const component& tool) {
    names.push_back(tool.public_name);
    return false;
  });
  return names;
}

std::vector<std::string> graph_rights::servers_called(const std::string& name,
                                                      const std::string& directory) const {
  const auto has_name = [&](const registration& /*owner*/, const component& tool) {
    return tool.public_name == name;
  };
  std::vector<std::string> all;
  for (const auto& [id, server] : catalog_.servers)
    if (server->entry.name == name ? shows_server(id) : any_tool(id, has_name))
      all.push_back(id);
  if (all.size() < 2)
    return all;
  std::vector<std::string> here;
  for (const auto& server : servers_offered(catalog_, {.directory = directory}))
    if (std::ranges::binary_search(all, server->id))
      here.push_back(server->id);
  return here.empty() ? all : here;
}

} // namespace fleetgate
