#pragma once

#include "messages/graph.hpp"

#include <map>
#include <set>
#include <string>
#include <vector>

namespace fleetgate::testing {

using id_set = std::set<std::string>;
using id_pairs = std::set<std::pair<std::string, std::string>>;

/// Who may use which tools. Each is called SERVER__NAME.
struct tool_grants {
  id_set all;
  /// By agent. The owner has all.
  std::map<std::string, id_set> allowed;
};

/// The graph as docs/graph.md describes it, worked out by repeating until nothing changes.
class naive_graph {
public:
  /// `viewer` is an agent's name.
  naive_graph(const std::vector<region_state>& regions, tool_grants grants, std::string viewer,
              double min_confidence);

  id_set nodes;
  id_pairs edges;

  [[nodiscard]] std::string health_of(const std::string& id) const;
  [[nodiscard]] id_pairs edges_among(const id_set& ids) const;
  [[nodiscard]] std::map<std::string, std::size_t> distances(const std::string& origin, bool in,
                                                             bool out) const;
  [[nodiscard]] std::vector<std::string> path(const std::string& from, const std::string& to) const;
  [[nodiscard]] std::map<std::string, std::string> impacts(const std::string& origin) const;
  [[nodiscard]] id_set tools_of(const std::string& instance, const std::string& agent) const;

private:
  [[nodiscard]] graph_source rank_of(const std::string& id) const;
  [[nodiscard]] std::map<std::pair<graph_source, bool>, id_set>
  residents_of(const std::string& address) const;
  [[nodiscard]] std::string merged(const std::string& id) const;
  [[nodiscard]] bool exists(const std::string& id) const;
  void hide_from_viewer(const id_pairs& open_edges);
  void strike_upstream(std::map<std::string, std::string>& impacts) const;
  void cut_off(const std::string& origin, std::map<std::string, std::string>& impacts) const;

  std::vector<node_claim> claims_;
  id_pairs required_;
  tool_grants grants_;
  std::string viewer_;
};

} // namespace fleetgate::testing
