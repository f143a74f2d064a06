#pragma once

#include "actors/graph/graph_index.hpp"
#include "actors/graph/graph_rights.hpp"

namespace fleetgate {

/// An index as one viewer sees it. All walks and answers go through this, so none can meet what is
/// hidden.
class graph_view {
public:
  using hop = graph_index::hop;
  using link = graph_index::link;
  using side = graph_index::side;

  graph_view(const graph_index& index, const graph_rights& rights, double min_confidence = 0);

  [[nodiscard]] const graph_rights& rights() const { return rights_; }
  [[nodiscard]] slot size() const { return index_.size(); }
  [[nodiscard]] const std::string& id_of(slot node) const { return index_.id_of(node); }
  [[nodiscard]] node_type type_of(slot node) const { return index_.type_of(node); }

  [[nodiscard]] bool shows(slot node) const {
    return is_admin_ ? index_.is_node(node) : visible_[node] != 0;
  }

  /// The node that this id is, or has been merged into. `no_slot` if it is unknown or hidden.
  [[nodiscard]] slot find(const std::string& id) const;

  /// The id of an instance's server.
  [[nodiscard]] std::string server_of(slot instance) const;

  /// Visits each claim of an edge, with the node at its other end.
  void for_each_link(slot node, side which, std::invocable<const link&, slot> auto&& visit) const {
    index_.for_each_link(node, which, [&](const link& edge) {
      if (const auto other = far_end(node, edge); other != no_slot)
        visit(edge, other);
    });
  }

  /// Visits the edges of each node in `queue`, which may grow meanwhile.
  void walk(const std::vector<slot>& queue, side which,
            std::invocable<slot, const hop&, slot> auto&& visit) const {
    index_.walk(queue, which, [&](slot node, const hop& edge) {
      if (const auto other = far_end(node, edge); other != no_slot)
        visit(node, edge, other);
    });
  }

  /// The best source's first.
  [[nodiscard]] std::vector<graph_index::mention> mentions_of(slot node) const;

  /// The regions that are away, and that have a node which the viewer sees.
  [[nodiscard]] std::vector<const region_state*> missing() const;

private:
  /// `no_slot` if the edge is none for this viewer.
  [[nodiscard]] slot far_end(slot node, const hop& edge) const {
    if (edge.thousandths < least_thousandths_ || (edge.is_for_admins && !is_admin_))
      return no_slot;
    const auto other = index_.root_of(edge.other);
    return other != node && shows(other) ? other : no_slot;
  }

  const graph_index& index_;
  const graph_rights& rights_;
  bool is_admin_;
  std::uint16_t least_thousandths_;
  /// Empty for an admin.
  std::vector<std::uint8_t> visible_;
};

} // namespace fleetgate
