#include "actors/graph/paging.hpp"

#include "messages/encoding.hpp"
#include "messages/text.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace fleetgate {

outcome<page_mark> page_mark::read(const std::string& cursor) {
  if (cursor.empty())
    return page_mark{};
  const auto dot = cursor.find('.');
  const auto rank = to_number<std::uint32_t>(std::string_view{cursor}.substr(0, dot));
  auto id = from_base64url(cursor.substr(dot + 1));
  if (dot == std::string::npos || !rank || !id)
    return failure{failure_code::invalid_input,
                   R"("cursor" must be the "next_cursor" of an earlier answer)"};
  return page_mark{*rank, std::move(*id)};
}

std::string page_mark::cursor() const {
  return fmt::format(R"("{}.{}")", rank, to_base64url(id));
}

graph_page page_of(const graph_view& view, const walks::ranking& ranks, const page_mark& after,
                   std::size_t limit) {
  const auto precedes = [&](slot first, slot second) {
    return ranks[first] != ranks[second] ? ranks[first] < ranks[second]
                                         : view.id_of(first) < view.id_of(second);
  };
  graph_page page;
  auto& nodes = page.nodes;
  for (slot node = 0; node < view.size(); ++node)
    if (const auto rank = ranks[node];
        rank > after.rank || (rank != 0 && rank == after.rank && view.id_of(node) > after.id))
      nodes.push_back(node);
  const auto size = std::min(limit, nodes.size());
  std::ranges::partial_sort(nodes, nodes.begin() + static_cast<std::ptrdiff_t>(size), precedes);
  if (size < nodes.size())
    page.next_cursor = page_mark{ranks[nodes[size - 1]], view.id_of(nodes[size - 1])}.cursor();
  nodes.resize(size);

  std::vector<edge_part> parts;
  for (const auto node : nodes) {
    for (const auto side : {graph_view::side::in, graph_view::side::out}) {
      view.for_each_link(node, side, [&](const graph_view::link& edge, slot other) {
        if (ranks[other] != 0 && precedes(other, node))
          parts.push_back(side == graph_view::side::in ? edge_part{other, node, &edge}
                                                       : edge_part{node, other, &edge});
      });
    }
  }
  page.edges = portray(view, std::move(parts));
  return page;
}

bytes write_answer(const graph_view& view, const json_list& nodes, const json_list& edges,
                   std::string_view next_cursor, std::string_view more) {
  return bytes{fmt::format(R"({{"nodes":[{}],"edges":[{}]{},"missing":[{}],"next_cursor":{}}})",
                           nodes.text(), edges.text(), more, portray_missing(view), next_cursor)};
}

} // namespace fleetgate
