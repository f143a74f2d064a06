#pragma once

#include "actors/graph/graph_view.hpp"

#include <span>
#include <string>
#include <vector>

/// Joins the claims of a node or an edge into what an answer shows of it.
namespace fleetgate {

/// A JSON object, in parts.
struct portrait {
  /// Two portraits with the same members show no change.
  std::string members;
  health_state health = health_state::unknown;
  wall_ms last_seen = 0;
  /// Only an edge has this.
  std::optional<wall_ms> since;
};

struct edge_portrait {
  slot from;
  slot to;
  portrait shown;
};

/// One claim of an edge between two nodes.
struct edge_part {
  slot from;
  slot to;
  const graph_view::link* link;
};

portrait portray(const graph_view& view, slot node);
health_state health_of(const graph_view& view, slot node);
std::string label_of(const graph_view& view, slot node);

/// One for each pair of ends, in the order of their ids.
std::vector<edge_portrait> portray(const graph_view& view, std::vector<edge_part> parts);
std::vector<edge_portrait> portray_edges_into(const graph_view& view, slot node);

/// Stands for the `connects` of an agent that has had no session.
portrait portray_possible_session(const graph_view& view, slot agent, slot gateway);

std::string portray_missing(const graph_view& view);

/// The inside of a JSON array.
class json_list {
public:
  /// `more` is members, each after a comma.
  void add(const portrait& shown, std::string_view more = {});
  void add(std::string_view json);

  [[nodiscard]] const std::string& text() const { return text_; }

private:
  std::string text_;
};

} // namespace fleetgate
