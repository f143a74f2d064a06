#pragma once

#include "messages/graph.hpp"

#include <utility>

namespace fleetgate {

/// What makes a claim the same one in two versions of a region.
using claim_key = std::pair<std::string_view, std::string_view>;

inline claim_key key_of(const node_claim& node) {
  return {node.id, {}};
}

inline claim_key key_of(const edge_claim& edge) {
  return {edge.from, edge.to};
}

} // namespace fleetgate
