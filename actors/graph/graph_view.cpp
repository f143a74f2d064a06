#include "actors/graph/graph_view.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace fleetgate {

graph_view::graph_view(const graph_index& index, const graph_rights& rights, double min_confidence)
  : index_(index), rights_(rights), is_admin_(rights.is_admin()),
    least_thousandths_(static_cast<std::uint16_t>(std::lround(min_confidence * 1000))) {
  if (is_admin_)
    return;
  visible_.resize(size());
  std::vector<slot> revealed;
  for (slot node = 0; node < size(); ++node) {
    const auto type = type_of(node);
    if (type >= node_type::service || !index.is_node(node) ||
        (type == node_type::agent && !rights.shows_agent(name_in(id_of(node)))) ||
        (type == node_type::instance && !rights.shows_server(server_of(node))))
      continue;
    visible_[node] = 1;
    if (type == node_type::instance)
      revealed.push_back(node);
  }
  index.walk(revealed, side::out, [&](slot /*node*/, const hop& edge) {
    const auto other = index.root_of(edge.other);
    if (!edge.is_for_admins && std::exchange(visible_[other], 1) == 0)
      revealed.push_back(other);
  });
}

slot graph_view::find(const std::string& id) const {
  const auto named = index_.find(id);
  if (named == no_slot || !shows(index_.root_of(named)))
    return no_slot;
  // That an id has been merged into a node is as hidden as the claims that gave it.
  bool is_known = named == index_.root_of(named) || is_admin_;
  index_.for_each_mention(named, [&](const graph_index::mention& said) {
    is_known = is_known || (said.claim->id == id && !said.claim->basis.is_for_admins);
  });
  return is_known ? index_.root_of(named) : no_slot;
}

std::string graph_view::server_of(slot instance) const {
  std::string server;
  index_.for_each_mention(instance,
                          [&](const graph_index::mention& said) { server = said.claim->ref; });
  return server;
}

std::vector<graph_index::mention> graph_view::mentions_of(slot node) const {
  std::vector<graph_index::mention> mentions;
  index_.for_each_mention(node, [&](const graph_index::mention& said) {
    if (is_admin_ || !said.claim->basis.is_for_admins)
      mentions.push_back(said);
  });
  std::ranges::sort(mentions, [](const auto& one, const auto& other) {
    return std::tie(one.claim->basis.source, one.owner->name, one.claim) <
           std::tie(other.claim->basis.source, other.owner->name, other.claim);
  });
  return mentions;
}

std::vector<const region_state*> graph_view::missing() const {
  std::vector<const region_state*> regions;
  // A server's own region has the server's name, and may share a service with others.
  const auto is_seen = [&](const node_claim& node) {
    return node.basis.source < graph_source::guessed && find(node.id) != no_slot;
  };
  for (const auto& [name, held] : index_.absent())
    if (is_admin_ || std::ranges::any_of(held->content->nodes, is_seen))
      regions.push_back(held);
  return regions;
}

} // namespace fleetgate
