#pragma once

#include "actors/graph/portrayal.hpp"
#include "messages/graph_query.hpp"

#include <boost/describe.hpp>

#include <deque>
#include <unordered_map>

namespace fleetgate {

/// Hashes of what a feed has shown of a node, and of each edge into it by its `from`.
struct fed_node {
  std::size_t hash = 0;
  /// Sorted.
  std::vector<std::pair<std::string, std::size_t>> edges;
};
BOOST_DESCRIBE_STRUCT(fed_node, (), (hash, edges))

/// The stream of one viewer. It has numbers of its own, as gaps would tell of hidden changes.
class feed {
public:
  feed() = default;

  /// No other feed, on this run of the node or another, may have the same `name`.
  feed(std::string name, const graph_view& view);

  [[nodiscard]] std::size_t size() const { return shown_.size(); }

  /// Adds a delta if anything has changed for the viewer. `touched` is from the index.
  void advance(const graph_index& index, const graph_view& view,
               const std::set<std::string>& touched);

  /// What a reader lacks, given the id of its last event in the query's cursor.
  [[nodiscard]] std::vector<stream_event> news(const graph_view& view,
                                               const query_graph& query) const;

private:
  struct delta;

  /// Returns whether the node has come or gone.
  bool compare(const graph_view& view, const std::string& id, delta& changes);
  [[nodiscard]] std::set<std::string> misjudged(const graph_view& view) const;
  [[nodiscard]] stream_event snapshot(const graph_view& view, bool is_whole) const;
  [[nodiscard]] std::string id_for(std::uint64_t number) const;

  std::string name_;
  std::uint64_t number_ = 0;
  std::unordered_map<std::string, fed_node> shown_;
  std::string missing_;
  /// The last has `number_`.
  std::deque<bytes> deltas_;
  std::size_t delta_bytes_ = 0;

  BOOST_DESCRIBE_CLASS(feed, (), (), (), (name_, number_, shown_, missing_, deltas_, delta_bytes_))
};

} // namespace fleetgate
