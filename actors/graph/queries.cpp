#include "actors/graph/queries.hpp"

#include "actors/graph/paging.hpp"
#include "messages/text.hpp"
#include "messages/wire/raw_json.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace fleetgate {
namespace {

using walks::impact;

/// What `name` could mean, if it is no id.
std::set<std::string> meanings_of(const graph_view& view, const std::string& name,
                                  const std::string& directory) {
  std::set<std::string> ids;
  const auto consider = [&](node_type type, std::string_view its_name) {
    if (const auto node = view.find(node_id(type, its_name)); node != no_slot)
      ids.insert(view.id_of(node));
  };
  for (const auto type :
       {node_type::agent, node_type::gateway, node_type::service, node_type::device})
    consider(type, name);
  const auto servers = view.rights().servers_called(name, directory);
  for (const auto& server : servers.empty() ? std::vector{name} : servers)
    consider(node_type::instance, server);
  return ids;
}

outcome<slot> resolve(const graph_view& view, const std::string& name,
                      const std::string& directory) {
  if (const auto node = view.find(name); node != no_slot)
    return node;
  const auto ids = meanings_of(view, name, directory);
  if (ids.size() == 1)
    return view.find(*ids.begin());
  const auto shown = shell_word(printable(name, limits::graph_text_bytes));
  if (ids.empty())
    return failure{failure_code::not_found,
                   fmt::format("no node or tool is called {}; see: fleetgate graph", shown)};
  return failure{failure_code::invalid_input,
                 fmt::format("{} could mean {}; name one", shown, fmt::join(ids, " or "))};
}

std::uint32_t rank_by_type(const graph_view& view, slot node) {
  return static_cast<std::uint32_t>(view.type_of(node)) + 2;
}

bool matches(const graph_view& view, slot node, const query_graph& query) {
  const auto holds_text = [&](const std::string& text) {
    const auto lower = [](char letter) {
      return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
    };
    return !std::ranges::search(text, query.text, {}, lower, lower).empty();
  };
  return (query.types.empty() || query.types.contains(view.type_of(node))) &&
         (query.healths.empty() || query.healths.contains(health_of(view, node))) &&
         (query.text.empty() || holds_text(view.id_of(node)) || holds_text(label_of(view, node)));
}

/// `remark` gives a node's own members.
bytes write_page(const graph_view& view, const graph_page& page, std::invocable<slot> auto&& remark,
                 std::string_view more = {}) {
  json_list nodes;
  json_list edges;
  for (const auto node : page.nodes)
    nodes.add(portray(view, node), remark(node));
  for (const auto& edge : page.edges)
    edges.add(edge.shown);
  return write_answer(view, nodes, edges, page.next_cursor, more);
}

bytes list_nodes(const graph_view& view, const query_graph& query, const page_mark& after) {
  walks::ranking ranks(view.size());
  for (slot node = 0; node < view.size(); ++node)
    if (view.shows(node) && matches(view, node, query))
      ranks[node] = rank_by_type(view, node);
  return write_page(view, page_of(view, ranks, after, query.limit), [](slot) { return ""; });
}

bytes list_neighbors(const graph_view& view, slot origin, const query_graph& query,
                     const page_mark& after) {
  const auto ranks = walks::neighbors(view, origin, query.depth, query.direction);
  return write_page(view, page_of(view, ranks, after, query.limit),
                    [&](slot node) { return fmt::format(R"(,"depth":{})", ranks[node] - 1); });
}

bytes list_path(const graph_view& view, slot from, slot to) {
  graph_page page{walks::path(view, from, to)};
  for (std::size_t step = 1; step < page.nodes.size(); ++step) {
    const auto tail = page.nodes[step - 1];
    const auto head = page.nodes[step];
    std::vector<edge_part> parts;
    view.for_each_link(tail, graph_view::side::out, [&](const graph_view::link& edge, slot other) {
      if (other == head)
        parts.push_back({tail, head, &edge});
    });
    page.edges.push_back(parts.empty()
                             ? edge_portrait{tail, head, portray_possible_session(view, tail, head)}
                             : portray(view, std::move(parts)).front());
  }
  return write_page(view, page, [](slot) { return ""; });
}

bytes list_blast_radius(const graph_view& view, slot origin, const query_graph& query,
                        const page_mark& after) {
  const auto impacts = walks::blast_radius(view, origin);
  walks::ranking ranks(view.size());
  for (slot node = 0; node < view.size(); ++node)
    if (impacts[node] != impact::none)
      ranks[node] = node == origin ? 1 : rank_by_type(view, node);
  const auto page = page_of(view, ranks, after, query.limit);

  json_list tools;
  json_list degraded;
  for (const auto node : page.nodes) {
    if (view.type_of(node) != node_type::instance)
      continue;
    for (const auto& name : view.rights().tools_of(view.server_of(node))) {
      tools.add(raw::quote(name));
      if (impacts[node] == impact::degraded)
        degraded.add(raw::quote(name));
    }
  }
  const auto remark = [&](slot node) {
    return fmt::format(R"(,"impact":"{}")", boost::describe::enum_to_string(impacts[node], ""));
  };
  return write_page(
      view, page, remark,
      fmt::format(R"(,"tools":[{}],"degraded_tools":[{}])", tools.text(), degraded.text()));
}

} // namespace

outcome<bytes> answer_query(const graph_view& view, const query_graph& query) {
  const auto after = page_mark::read(query.cursor);
  if (!after)
    return after.error();
  if (query.question == graph_question::nodes)
    return list_nodes(view, query, *after);
  const auto subject = resolve(view, query.subject, query.directory);
  if (!subject)
    return subject.error();
  if (query.question == graph_question::neighbors)
    return list_neighbors(view, *subject, query, *after);
  if (query.question == graph_question::blast_radius)
    return list_blast_radius(view, *subject, query, *after);
  const auto target = resolve(view, query.target, query.directory);
  if (!target)
    return target.error();
  return list_path(view, *subject, *target);
}

} // namespace fleetgate
