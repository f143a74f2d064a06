#pragma once

#include "messages/encoding.hpp"
#include "messages/failure.hpp"

#include <boost/describe.hpp>

#include <optional>
#include <set>
#include <string>

namespace fleetgate {

/// The cluster as one node sees it.
struct cluster_view {
  /// This node's name. Empty if it is in no cluster.
  std::string node;
  std::set<std::string> members;
  /// Set while etcd is away.
  std::optional<failure> problem;

  bool operator==(const cluster_view&) const = default;
};
BOOST_DESCRIBE_STRUCT(cluster_view, (), (node, members, problem))

inline constexpr std::size_t node_mark_length = 8;

/// Stands in each id that only one node knows, so that any other can pass a request on to it.
inline std::string node_mark(std::string_view node) {
  return node.empty() ? "" : sha256(node).substr(0, node_mark_length);
}

} // namespace fleetgate
