#pragma once

#include "messages/graph.hpp"

#include <boost/container/small_vector.hpp>

#include <concepts>
#include <limits>
#include <map>
#include <set>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

namespace fleetgate {

/// Numbers a node's id within one index. No answer may depend on it.
using slot = std::uint32_t;
inline constexpr slot no_slot = std::numeric_limits<slot>::max();

/// All regions' claims, by node. Replacing a region costs in proportion to that region.
///
/// Claims stay under the ids that their sources gave them. Ids that mean the same thing form a
/// tree, whose root is the node, so a merge moves nothing.
class graph_index {
public:
  struct held_region : region_state {
    /// Each that it names, once.
    std::vector<slot> slots;
  };

  struct mention {
    const node_claim* claim;
    const held_region* owner;
  };

  /// All that a walk needs of an edge claim, seen from one end.
  struct hop {
    slot other;
    std::uint16_t thousandths;
    bool is_optional;
    bool is_for_admins;
  };

  struct link : hop {
    const edge_claim* claim;
    const held_region* owner;
  };

  enum class side : std::uint8_t { in, out };

  graph_index() = default;
  explicit graph_index(std::span<const region_state> regions) { become(regions); }
  graph_index(graph_index&&) = default;
  graph_index& operator=(graph_index&&) = default;

  /// Adds to `touched`, unless that is null, the id of each node that may now look different, or
  /// have other edges into it.
  void replace(const region_state& next, std::set<std::string>* touched);

  /// Replaces the regions that differ from these.
  void become(std::span<const region_state> regions);

  /// The slots below this number, some of which may be unused.
  [[nodiscard]] slot size() const { return static_cast<slot>(entries_.size()); }
  [[nodiscard]] slot find(const std::string& id) const;
  [[nodiscard]] const std::string& id_of(slot node) const { return entries_[node].id; }
  [[nodiscard]] node_type type_of(slot node) const { return shapes_[node].type; }

  /// Whether it is in use and a root. Only a service or a device exists by its edges alone.
  [[nodiscard]] bool is_node(slot node) const {
    const auto& shape = shapes_[node];
    return shape.is_used && shape.parent == no_slot &&
           (shape.type >= node_type::service || !entries_[node].mentions.empty());
  }

  [[nodiscard]] slot root_of(slot node) const {
    while (shapes_[node].parent != no_slot)
      node = shapes_[node].parent;
    return node;
  }

  void for_each_mention(slot node, std::invocable<const mention&> auto&& visit) const {
    for (const auto& said : entries_[node].mentions)
      visit(said);
    for (const auto member : entries_[node].members)
      for_each_mention(member, visit);
  }

  void for_each_link(slot node, side which, std::invocable<const link&> auto&& visit) const {
    const auto& entry = entries_[node];
    for (const auto& edge : which == side::in ? entry.in : entry.out)
      visit(edge);
    for (const auto member : entry.members)
      for_each_link(member, which, visit);
  }

  /// The same edges, several times faster.
  void for_each_hop(slot node, side which, std::invocable<const hop&> auto&& visit) const {
    for (const auto& edge : hops(which)[node])
      visit(edge);
    if (shapes_[node].has_members)
      for (const auto member : entries_[node].members)
        for_each_hop(member, which, visit);
  }

  /// Visits the hops of each of `queue`, which may grow meanwhile.
  void walk(const std::vector<slot>& queue, side which,
            std::invocable<slot, const hop&> auto&& visit) const {
    // A large walk would otherwise spend most of its time waiting for memory.
    constexpr std::size_t lookahead = 8;
    for (std::size_t next = 0; next < queue.size(); ++next) {
      if (next + (2 * lookahead) < queue.size()) {
        __builtin_prefetch(&hops(which)[queue[next + (2 * lookahead)]]);
        __builtin_prefetch(hops(which)[queue[next + lookahead]].data());
      }
      const auto node = queue[next];
      for_each_hop(node, which, [&](const hop& edge) { visit(node, edge); });
    }
  }

  /// By name.
  [[nodiscard]] const std::map<std::string, const held_region*>& absent() const { return absent_; }

private:
  struct entry {
    std::string id;
    std::vector<mention> mentions;
    std::vector<link> in;
    std::vector<link> out;
    /// Those whose parent it is.
    std::vector<slot> members;
  };

  /// Apart from `entry`, so that a walk finds it in the cache.
  struct shape {
    slot parent = no_slot;
    node_type type = node_type::service;
    bool is_used = false;
    bool has_members = false;
  };

  /// One cache line, which holds all hops of most nodes.
  struct alignas(64) hop_list : boost::container::small_vector<hop, 5> {};

  struct resident {
    graph_source source;
    /// It is down or stale, and so gives way to one that is not.
    bool is_inactive;
    slot node;
    const held_region* owner;

    auto operator<=>(const resident&) const = default;
  };

  [[nodiscard]] const std::vector<hop_list>& hops(side which) const {
    return which == side::in ? hops_in_ : hops_out_;
  }

  slot intern(const std::string& id);
  void remove_claims(held_region& held, std::set<std::string>& addresses);
  void add_claims(held_region& held, std::set<std::string>& addresses);
  [[nodiscard]] bool stands_alone(slot node, graph_source source, const std::string& address) const;
  [[nodiscard]] slot choose_parent(slot node) const;
  void merge(const std::vector<slot>& nodes, std::set<std::string>* touched);
  void touch(slot node, std::set<std::string>* touched) const;
  void settle(slot node);

  std::vector<entry> entries_;
  std::vector<shape> shapes_;
  std::vector<hop_list> hops_in_;
  std::vector<hop_list> hops_out_;
  std::vector<slot> unused_;
  std::unordered_map<std::string, slot> slots_;
  std::map<std::string, held_region> regions_;
  std::map<std::string, const held_region*> absent_;
  /// Who claims each address, the best first.
  std::unordered_map<std::string, std::set<resident>> residents_;
};

} // namespace fleetgate
