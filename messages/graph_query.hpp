#pragma once

#include "messages/bytes.hpp"
#include "messages/graph.hpp"
#include "messages/limits.hpp"

#include <boost/describe.hpp>

#include <set>
#include <string>
#include <vector>

/// What an operator can ask of the graph, and its reports.
namespace fleetgate {

enum class graph_question : std::uint8_t { nodes, neighbors, path, blast_radius, diff, stream };
BOOST_DESCRIBE_ENUM(graph_question, nodes, neighbors, path, blast_radius, diff, stream)

enum class edge_direction : std::uint8_t { both, in, out };
BOOST_DESCRIBE_ENUM(edge_direction, both, in, out)

/// Gets a `graph_report`, or for the stream a `graph_news`. docs/graph.md has the meanings.
struct query_graph {
  graph_question question = graph_question::nodes;
  /// Each is an id, a name or a tool. Only a path has a target.
  std::string subject;
  std::string target;
  /// Decides between projects' servers of one name.
  std::string directory;
  /// What is empty matches all.
  std::set<node_type> types;
  std::set<health_state> healths;
  std::string text;
  std::size_t depth = 1;
  edge_direction direction = edge_direction::both;
  double min_confidence = 0;
  std::size_t limit = limits::graph_page;
  /// A page's `next_cursor`, or the id of the stream's last event.
  std::string cursor;
  /// Nothing for now.
  std::optional<wall_ms> at;
  /// What a diff compares it with.
  std::optional<wall_ms> earlier;
  bool wants_snapshot = true;
};
BOOST_DESCRIBE_STRUCT(query_graph, (),
                      (question, subject, target, directory, types, healths, text, depth, direction,
                       min_confidence, limit, cursor, at, earlier, wants_snapshot))

/// Gets a `graph_report`.
struct push_region {
  std::string name;
  /// It can be large, and so is read off the served loop. Nothing removes the region.
  std::optional<bytes> body;
};
BOOST_DESCRIBE_STRUCT(push_region, (), (name, body))

struct graph_report {
  /// Written already, for the same reason.
  bytes json;
};
BOOST_DESCRIBE_STRUCT(graph_report, (), (json))

struct stream_event {
  std::string name;
  std::string id;
  bytes data;
};
BOOST_DESCRIBE_STRUCT(stream_event, (), (name, id, data))

/// Empty if nothing has happened for a while.
struct graph_news {
  std::vector<stream_event> events;
};
BOOST_DESCRIBE_STRUCT(graph_news, (), (events))

} // namespace fleetgate
