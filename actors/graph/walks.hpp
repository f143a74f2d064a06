#pragma once

#include "actors/graph/graph_view.hpp"
#include "messages/graph_query.hpp"

#include <vector>

/// The graph's algorithms. Each takes time in proportion to the edges that it meets.
namespace fleetgate::walks {

/// For each slot, 0 if it is not chosen. Answers go by this rank, and then by id.
using ranking = std::vector<std::uint32_t>;

/// One more than each node's distance from `origin`, up to `depth`.
ranking neighbors(const graph_view& view, slot origin, std::size_t depth, edge_direction direction);

/// The shortest, and of those the first by its ids. Empty if there is none. An agent's goes through
/// the gateway even if no edge says so.
std::vector<slot> path(const graph_view& view, slot from, slot to);

enum class impact : std::uint8_t { none, degraded, unreachable, broken };
BOOST_DESCRIBE_ENUM(impact, none, degraded, unreachable, broken)

/// For each slot, what the failure of `origin` does to it.
std::vector<impact> blast_radius(const graph_view& view, slot origin);

} // namespace fleetgate::walks
