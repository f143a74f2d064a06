#pragma once

#include "messages/access.hpp"
#include "messages/graph.hpp"

#include <string>
#include <vector>

namespace fleetgate {

/// What the catalog lets one viewer see of agents, servers and tools. Servers are named by id.
class graph_rights {
public:
  graph_rights(const snapshot& catalog, access rights, std::string principal)
    : catalog_(catalog), rights_(std::move(rights)), principal_(std::move(principal)) {}

  [[nodiscard]] bool is_admin() const { return rights_.role() == control_role::administers; }
  [[nodiscard]] bool shows_agent(std::string_view name) const;
  [[nodiscard]] bool shows_server(const std::string& server) const;

  /// Whether an agent may use anything of the server, or one of the tools that the viewer sees.
  [[nodiscard]] bool lets_reach(std::string_view agent, const std::string& server) const;
  [[nodiscard]] bool lets_call(std::string_view agent, const std::string& server) const;

  /// Their public names.
  [[nodiscard]] std::vector<std::string> tools_of(const std::string& server) const;

  /// Those that have this name, or a tool of this name. Of several, those offered in `directory`.
  [[nodiscard]] std::vector<std::string> servers_called(const std::string& name,
                                                        const std::string& directory) const;

private:
  [[nodiscard]] bool shows(const access& rights, const std::string& server) const;
  bool any_tool(const std::string& server,
                std::predicate<const registration&, const component&> auto&& holds) const;

  const snapshot& catalog_;
  access rights_;
  std::string principal_;
};

} // namespace fleetgate
