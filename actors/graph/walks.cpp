#include "actors/graph/walks.hpp"

#include <algorithm>
#include <map>

namespace fleetgate::walks {
namespace {

using hop = graph_view::hop;
using side = graph_view::side;

/// Whether a walk from `origin` may enter `node`.
bool is_open_to(const graph_view& view, slot origin, slot node) {
  return view.type_of(origin) != node_type::agent || view.type_of(node) != node_type::instance ||
         view.rights().lets_reach(name_in(view.id_of(origin)), view.server_of(node));
}

/// Breadth first from all of `reached`, to which it adds each node that `enters` says is new.
void spread(const graph_view& view, std::vector<slot>& reached, side which,
            std::predicate<slot, const hop&, slot> auto&& enters) {
  view.walk(reached, which, [&](slot node, const hop& edge, slot other) {
    if (enters(node, edge, other))
      reached.push_back(other);
  });
}

std::vector<slot> nodes_of_type(const graph_view& view, node_type type) {
  std::vector<slot> nodes;
  for (slot node = 0; node < view.size(); ++node)
    if (view.type_of(node) == type && view.shows(node))
      nodes.push_back(node);
  return nodes;
}

/// This node routes to every instance, and another member only to those that it runs.
slot widest_of(const graph_view& view, const std::vector<slot>& gateways) {
  std::map<slot, std::ptrdiff_t> routes;
  view.walk(gateways, side::out, [&](slot node, const hop&, slot) { ++routes[node]; });
  return std::ranges::min(gateways, {},
                          [&](slot node) { return std::pair{-routes[node], view.id_of(node)}; });
}

class blast {
public:
  blast(const graph_view& view, slot origin) : view_(view), origin_(origin), impacts_(view.size()) {
    impacts_[origin] = impact::broken;
  }

  /// Agents share the gateway, so this stops at the instances.
  void strike_upstream() {
    std::vector<slot> struck{origin_};
    const auto strike = [&](slot node, impact effect) {
      const bool is_new =
          impacts_[node] == impact::none && view_.type_of(node) > node_type::gateway;
      if (is_new)
        impacts_[node] = effect;
      return is_new;
    };
    spread(view_, struck, side::in, [&](slot failed, const hop& edge, slot dependent) {
      // A service lives on without one of its devices, but a server that speaks to one does not.
      return (view_.type_of(failed) == node_type::service ||
              view_.type_of(dependent) == node_type::instance) &&
             !edge.is_optional && strike(dependent, impact::broken);
    });
    spread(view_, struck, side::in,
           [&](slot, const hop&, slot dependent) { return strike(dependent, impact::degraded); });
  }

  void cut_off_downstream() {
    enum class state : std::uint8_t { outside, cut_off, reached };
    std::vector<state> states(view_.size());
    std::vector<slot> below{origin_};
    states[origin_] = state::cut_off;
    spread(view_, below, side::out, [&](slot, const hop&, slot node) {
      return std::exchange(states[node], state::cut_off) == state::outside;
    });
    const auto reach = [&](slot node) {
      const bool is_new = states[node] == state::cut_off && impacts_[node] != impact::broken;
      if (is_new)
        states[node] = state::reached;
      return is_new;
    };
    const auto is_way_in = [&](slot node) {
      return states[node] == state::outside && impacts_[node] != impact::broken;
    };
    // The border is sought from its smaller side.
    std::vector<slot> reached;
    if (below.size() > view_.size() / 2) {
      for (slot node = 0; node < view_.size(); ++node)
        if (is_way_in(node) && view_.shows(node))
          reached.push_back(node);
    } else {
      view_.walk(below, side::in, [&](slot node, const hop&, slot above) {
        if (is_way_in(above) && reach(node))
          reached.push_back(node);
      });
    }
    spread(view_, reached, side::out, [&](slot, const hop&, slot node) { return reach(node); });
    for (const auto node : below)
      if (states[node] == state::cut_off)
        impacts_[node] = std::max(impacts_[node], impact::unreachable);
  }

  void strike_agents() {
    auto instances = nodes_of_type(view_, node_type::instance);
    std::erase_if(instances, [&](slot node) { return impacts_[node] == impact::none; });
    std::ranges::sort(instances, std::greater{}, [&](slot node) { return impacts_[node]; });
    for (const auto agent : nodes_of_type(view_, node_type::agent)) {
      const auto worst = std::ranges::find_if(instances, [&](slot instance) {
        return view_.rights().lets_call(name_in(view_.id_of(agent)), view_.server_of(instance));
      });
      if (worst != instances.end())
        impacts_[agent] = impacts_[*worst] == impact::degraded ? impact::degraded : impact::broken;
    }
  }

  std::vector<impact> take() { return std::move(impacts_); }

private:
  const graph_view& view_;
  slot origin_;
  std::vector<impact> impacts_;
};

} // namespace

ranking neighbors(const graph_view& view, slot origin, std::size_t depth,
                  edge_direction direction) {
  ranking ranks(view.size());
  ranks[origin] = 1;
  std::vector<slot> next{origin};
  for (std::size_t step = 0; step < depth; ++step) {
    const auto level = std::exchange(next, {});
    const auto enter = [&](slot node, const hop&, slot other) {
      if (ranks[other] == 0 && is_open_to(view, origin, other))
        ranks[next.emplace_back(other)] = ranks[node] + 1;
    };
    if (direction != edge_direction::out)
      view.walk(level, side::in, enter);
    if (direction != edge_direction::in)
      view.walk(level, side::out, enter);
  }
  return ranks;
}

/// It searches backwards, as a node has far fewer nodes above it than below.
std::vector<slot> path(const graph_view& view, slot from, slot to) {
  std::vector<slot> way{from};
  if (from != to && view.type_of(from) == node_type::agent)
    if (const auto gateways = nodes_of_type(view, node_type::gateway); !gateways.empty())
      way.push_back(gateways.size() == 1 ? gateways.front() : widest_of(view, gateways));
  ranking distances(view.size());
  distances[to] = 1;
  std::vector<slot> reached;
  if (is_open_to(view, from, to))
    reached.push_back(to);
  spread(view, reached, side::in, [&](slot node, const hop&, slot above) {
    const auto start = distances[way.back()];
    if (distances[above] != 0 || (start != 0 && distances[node] >= start) ||
        !is_open_to(view, from, above))
      return false;
    distances[above] = distances[node] + 1;
    return true;
  });
  if (distances[way.back()] == 0)
    return {};
  while (way.back() != to) {
    auto step = no_slot;
    view.walk({way.back()}, side::out, [&](slot, const hop&, slot below) {
      if (distances[below] == distances[way.back()] - 1 &&
          (step == no_slot || view.id_of(below) < view.id_of(step)))
        step = below;
    });
    way.push_back(step);
  }
  return way;
}

std::vector<impact> blast_radius(const graph_view& view, slot origin) {
  blast effects{view, origin};
  if (view.type_of(origin) != node_type::agent) {
    effects.strike_upstream();
    effects.cut_off_downstream();
    effects.strike_agents();
  }
  return effects.take();
}

} // namespace fleetgate::walks
