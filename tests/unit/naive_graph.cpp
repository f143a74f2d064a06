#include "tests/unit/naive_graph.hpp"

#include <algorithm>
#include <utility>

namespace fleetgate::testing {
namespace {

bool is_a(const std::string& id, node_type type) {
  return type_of(id) == type;
}

/// Adds what `pairs` lead to from `reached`, through nodes that `may_enter`.
void close_over(id_set& reached, const id_pairs& pairs, auto&& may_enter) {
  for (std::size_t size = 0; std::exchange(size, reached.size()) != reached.size();)
    for (const auto& [from, to] : pairs)
      if (reached.contains(from) && may_enter(to))
        reached.insert(to);
}

} // namespace

naive_graph::naive_graph(const std::vector<region_state>& regions, tool_grants grants,
                         std::string viewer, double min_confidence)
  : grants_(std::move(grants)), viewer_(std::move(viewer)) {
  std::vector<edge_claim> links;
  for (const auto& known : regions) {
    claims_.insert(claims_.end(), known.content->nodes.begin(), known.content->nodes.end());
    links.insert(links.end(), known.content->edges.begin(), known.content->edges.end());
  }
  for (const auto& claim : claims_)
    nodes.insert(merged(claim.id));
  id_pairs open_edges;
  for (const auto& link : links) {
    const std::pair ends{merged(link.from), merged(link.to)};
    nodes.insert({ends.first, ends.second});
    if ((link.basis.is_for_admins && viewer_ != "owner") || ends.first == ends.second)
      continue;
    open_edges.insert(ends);
    if (link.basis.confidence >= min_confidence)
      edges.insert(ends);
    if (link.basis.confidence >= min_confidence && !link.is_optional)
      required_.insert(ends);
  }
  std::erase_if(nodes, [&](const std::string& id) { return !exists(id); });
  if (viewer_ != "owner")
    hide_from_viewer(open_edges);
  edges = edges_among(nodes);
}

graph_source naive_graph::rank_of(const std::string& id) const {
  auto best = graph_source::observed;
  for (const auto& claim : claims_)
    best = claim.id == id ? std::min(best, claim.basis.source) : best;
  return best;
}

std::map<std::pair<graph_source, bool>, id_set>
naive_graph::residents_of(const std::string& address) const {
  std::map<std::pair<graph_source, bool>, id_set> ranked;
  for (const auto& claim : claims_)
    if (std::ranges::count(claim.addresses, address) > 0)
      ranked[{claim.basis.source, claim.basis.stale_from || claim.health == health_state::down}]
          .insert(claim.id);
  return ranked;
}

std::string naive_graph::merged(const std::string& id) const {
  std::map<std::pair<graph_source, bool>, id_set> candidates;
  for (const auto& own : claims_) {
    for (const auto& address : own.id == id ? own.addresses : std::vector<std::string>{}) {
      const auto ranked = residents_of(address);
      for (const auto& [rank, ids] : ranked)
        if (rank.first < rank_of(id) &&
            ranked.lower_bound({own.basis.source, false})->second == id_set{id})
          candidates[rank].insert(ids.begin(), ids.end());
    }
  }
  if (candidates.empty() || candidates.begin()->second.size() > 1)
    return id;
  return merged(*candidates.begin()->second.begin());
}

bool naive_graph::exists(const std::string& id) const {
  return type_of(id) >= node_type::service || std::ranges::count(claims_, id, &node_claim::id) > 0;
}

void naive_graph::hide_from_viewer(const id_pairs& open_edges) {
  id_set seen;
  for (const auto& id : nodes)
    if (is_a(id, node_type::instance) && !tools_of(id, viewer_).empty())
      seen.insert(id);
  close_over(seen, open_edges, [](const std::string&) { return true; });
  std::erase_if(nodes, [&](const std::string& id) {
    return !seen.contains(id) && !is_a(id, node_type::gateway) && id != "agent:" + viewer_;
  });
}

id_set naive_graph::tools_of(const std::string& instance, const std::string& agent) const {
  auto tools = agent == "owner" ? grants_.all : grants_.allowed.at(agent);
  std::erase_if(tools, [&](const std::string& tool) {
    return !tool.starts_with(std::string{name_in(instance)} + "__");
  });
  return tools;
}

std::string naive_graph::health_of(const std::string& id) const {
  std::map<graph_source, health_state> worst;
  for (const auto& claim : claims_)
    if (merged(claim.id) == id && !claim.basis.stale_from &&
        claim.health != health_state::unknown && (viewer_ == "owner" || !claim.basis.is_for_admins))
      worst[claim.basis.source] = std::max(worst[claim.basis.source], claim.health);
  return worst.empty() ? "unknown" : boost::describe::enum_to_string(worst.begin()->second, "");
}

id_pairs naive_graph::edges_among(const id_set& ids) const {
  auto among = edges;
  std::erase_if(among, [&](const auto& ends) {
    return !ids.contains(ends.first) || !ids.contains(ends.second);
  });
  return among;
}

std::map<std::string, std::size_t> naive_graph::distances(const std::string& origin, bool in,
                                                          bool out) const {
  const auto is_barred = [&](const std::string& id) {
    return is_a(origin, node_type::agent) && is_a(id, node_type::instance) &&
           tools_of(id, std::string{name_in(origin)}).empty();
  };
  std::map<std::string, std::size_t> found{{origin, 0}};
  const auto relax = [&](const std::string& from, const std::string& to) {
    if (found.contains(from) && !is_barred(to) && (!found.contains(to) || found[to] > found[from]))
      found[to] = found[from] + 1;
  };
  for (auto before = decltype(found){}; std::exchange(before, found) != found;) {
    for (const auto& [from, to] : edges) {
      if (out)
        relax(from, to);
      if (in)
        relax(to, from);
    }
  }
  return found;
}

std::vector<std::string> naive_graph::path(const std::string& from, const std::string& to) const {
  auto steps = edges;
  if (is_a(from, node_type::agent) && nodes.contains("gateway:g"))
    steps.emplace(from, "gateway:g");
  // All ways of each length in turn, the first by its ids for each end.
  std::map<std::string, std::vector<std::string>> ways{{from, {from}}};
  for (std::size_t length = 0; length < nodes.size() && !ways.contains(to); ++length) {
    for (const auto shorter = std::exchange(ways, {}); const auto& [tail, head] : steps) {
      if (!shorter.contains(tail) ||
          (is_a(from, node_type::agent) && is_a(head, node_type::instance) &&
           tools_of(head, std::string{name_in(from)}).empty()))
        continue;
      auto way = shorter.at(tail);
      way.push_back(head);
      ways[head] = ways.contains(head) ? std::min(ways[head], way) : way;
    }
  }
  return ways[to];
}

void naive_graph::strike_upstream(std::map<std::string, std::string>& impacts) const {
  for (std::map<std::string, std::string> before; std::exchange(before, impacts) != impacts;) {
    for (const auto& [from, to] : edges) {
      if (!impacts.contains(to) || type_of(from) <= node_type::gateway)
        continue;
      if (impacts[to] == "broken" &&
          (is_a(to, node_type::service) || is_a(from, node_type::instance)) &&
          required_.contains({from, to}))
        impacts[from] = "broken";
      impacts.emplace(from, "degraded");
    }
  }
}

void naive_graph::cut_off(const std::string& origin,
                          std::map<std::string, std::string>& impacts) const {
  const auto works = [&](const std::string& id) {
    return !impacts.contains(id) || impacts.at(id) != "broken";
  };
  id_set below{origin};
  close_over(below, edges, [](const std::string&) { return true; });
  auto reached = nodes;
  std::erase_if(reached, [&](const std::string& id) { return below.contains(id) || !works(id); });
  close_over(reached, edges, works);
  for (const auto& id : below)
    if (works(id) && !reached.contains(id))
      impacts[id] = "unreachable";
}

std::map<std::string, std::string> naive_graph::impacts(const std::string& origin) const {
  std::map<std::string, std::string> found{{origin, "broken"}};
  if (is_a(origin, node_type::agent))
    return found;
  strike_upstream(found);
  cut_off(origin, found);
  for (const auto struck = found; const auto& [id, impact] : struck) {
    for (const auto& agent : nodes) {
      if (!is_a(id, node_type::instance) || !is_a(agent, node_type::agent) ||
          tools_of(id, std::string{name_in(agent)}).empty())
        continue;
      if (impact != "degraded")
        found[agent] = "broken";
      found.emplace(agent, "degraded");
    }
  }
  return found;
}

} // namespace fleetgate::testing
