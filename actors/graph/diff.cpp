#include "actors/graph/paging.hpp"
#include "actors/graph/queries.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace fleetgate {
namespace {

/// A node and the edges into it, by their `from`.
struct surroundings {
  std::optional<portrait> node;
  std::map<std::string_view, portrait> edges;
};

surroundings surroundings_of(const graph_view& view, const std::string& id) {
  const auto node = view.find(id);
  if (node == no_slot || view.id_of(node) != id)
    return {};
  surroundings found{portray(view, node)};
  for (auto& edge : portray_edges_into(view, node))
    found.edges.emplace(view.id_of(edge.from), std::move(edge.shown));
  return found;
}

/// Either may be null. Returns whether they differ.
bool add_change(json_list& changes, const portrait* before, const portrait* after) {
  if (before != nullptr && after != nullptr) {
    if (before->members == after->members)
      return false;
    changes.add(*after, fmt::format(R"(,"change":"changed","was":"{}")",
                                    boost::describe::enum_to_string(before->health, "")));
  } else if (after != nullptr) {
    changes.add(*after, R"(,"change":"added")");
  } else if (before != nullptr) {
    changes.add(*before, R"(,"change":"removed")");
  }
  return before != after;
}

bool add_changes(json_list& nodes, json_list& edges, const surroundings& before,
                 const surroundings& after) {
  bool differs =
      add_change(nodes, before.node ? &*before.node : nullptr, after.node ? &*after.node : nullptr);
  for (const auto& [from, edge] : before.edges) {
    const auto same = after.edges.find(from);
    differs |= add_change(edges, &edge, same != after.edges.end() ? &same->second : nullptr);
  }
  for (const auto& [from, edge] : after.edges)
    if (!before.edges.contains(from))
      differs |= add_change(edges, nullptr, &edge);
  return differs;
}

} // namespace

outcome<bytes> answer_diff(const graph_view& before, const graph_view& after,
                           const query_graph& query) {
  const auto mark = page_mark::read(query.cursor);
  if (!mark)
    return mark.error();
  std::vector<std::string_view> ids;
  for (const auto* const view : {&before, &after})
    for (slot node = 0; node < view->size(); ++node)
      if (view->shows(node) && view->id_of(node) > mark->id)
        ids.emplace_back(view->id_of(node));
  std::ranges::sort(ids);
  ids.erase(std::ranges::unique(ids).begin(), ids.end());

  json_list nodes;
  json_list edges;
  const auto from = fmt::format(R"(,"from":"{}")", to_timestamp(query.earlier.value_or(0)));
  std::size_t changed = 0;
  for (const auto& view : ids) {
    const std::string id{view};
    if (add_changes(nodes, edges, surroundings_of(before, id), surroundings_of(after, id)) &&
        ++changed == query.limit && view != ids.back())
      return write_answer(after, nodes, edges, page_mark{1, id}.cursor(), from);
  }
  return write_answer(after, nodes, edges, "null", from);
}

} // namespace fleetgate
