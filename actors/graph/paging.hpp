#pragma once

#include "actors/graph/portrayal.hpp"
#include "actors/graph/walks.hpp"
#include "messages/failure.hpp"

namespace fleetgate {

/// Where a page ends. It names a place in the order and no offset, so a change between two pages
/// makes them neither skip nor repeat a node.
struct page_mark {
  std::uint32_t rank = 0;
  std::string id;

  /// An empty cursor is before all nodes.
  static outcome<page_mark> read(const std::string& cursor);

  /// A JSON string.
  [[nodiscard]] std::string cursor() const;
};

struct graph_page {
  std::vector<slot> nodes;
  /// Those between chosen nodes whose later end is on this page.
  std::vector<edge_portrait> edges;
  /// JSON.
  std::string next_cursor = "null";
};

graph_page page_of(const graph_view& view, const walks::ranking& ranks, const page_mark& after,
                   std::size_t limit);

/// The members that every answer has. `more` is others, each after a comma.
bytes write_answer(const graph_view& view, const json_list& nodes, const json_list& edges,
                   std::string_view next_cursor, std::string_view more = {});

} // namespace fleetgate
