#include "actors/graph/feed.hpp"

#include "messages/text.hpp"
#include "messages/wire/raw_json.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace fleetgate {
namespace {

std::size_t hash_of(const portrait& shown) {
  return std::hash<std::string>{}(shown.members);
}

/// An id that has been merged into another is no node of its own.
slot node_with_id(const graph_view& view, const std::string& id) {
  const auto node = view.find(id);
  return node != no_slot && view.id_of(node) == id ? node : no_slot;
}

} // namespace

struct feed::delta {
  json_list nodes;
  json_list edges;
  json_list removed_nodes;
  json_list removed_edges;

  [[nodiscard]] bool empty() const {
    return nodes.text().empty() && edges.text().empty() && removed_nodes.text().empty() &&
           removed_edges.text().empty();
  }
};

feed::feed(std::string name, const graph_view& view)
  : name_(std::move(name)), missing_(portray_missing(view)) {
  for (slot node = 0; node < view.size(); ++node) {
    if (!view.shows(node))
      continue;
    auto& fed = shown_[view.id_of(node)] = {hash_of(portray(view, node))};
    for (const auto& edge : portray_edges_into(view, node))
      fed.edges.emplace_back(view.id_of(edge.from), hash_of(edge.shown));
  }
}

void feed::advance(const graph_index& index, const graph_view& view,
                   const std::set<std::string>& touched) {
  delta changes;
  std::set<std::string> below;
  const auto look_at = [&](const std::string& id) {
    if (const auto node = index.find(id); compare(view, id, changes) && node != no_slot)
      index.for_each_link(node, graph_index::side::out, [&](const graph_index::link& edge) {
        below.insert(index.id_of(index.root_of(edge.other)));
      });
  };
  std::ranges::for_each(touched, look_at);
  if (!view.rights().is_admin())
    std::ranges::for_each(misjudged(view), look_at);
  for (const auto& id : below)
    if (!touched.contains(id))
      compare(view, id, changes);

  auto missing = portray_missing(view);
  if (changes.empty() && missing == missing_)
    return;
  missing_ = std::move(missing);
  const auto& added = deltas_.emplace_back(
      fmt::format(R"({{"type":"delta","number":{},"nodes":[{}],"edges":[{}],"removed_nodes":[{}],)"
                  R"("removed_edges":[{}],"missing":[{}]}})",
                  ++number_, changes.nodes.text(), changes.edges.text(),
                  changes.removed_nodes.text(), changes.removed_edges.text(), missing_));
  delta_bytes_ += added.size();
  while (deltas_.size() > limits::kept_deltas ||
         (deltas_.size() > 1 && delta_bytes_ > limits::kept_delta_bytes)) {
    delta_bytes_ -= deltas_.front().size();
    deltas_.pop_front();
  }
}

/// One edge can reveal or hide all that lies below it, which the index cannot know.
std::set<std::string> feed::misjudged(const graph_view& view) const {
  std::set<std::string> ids;
  std::size_t kept = 0;
  for (slot node = 0; node < view.size(); ++node) {
    if (view.shows(node) && shown_.contains(view.id_of(node)))
      ++kept;
    else if (view.shows(node))
      ids.insert(view.id_of(node));
  }
  if (kept < shown_.size())
    for (const auto& [id, fed] : shown_)
      if (node_with_id(view, id) == no_slot)
        ids.insert(id);
  return ids;
}

bool feed::compare(const graph_view& view, const std::string& id, delta& changes) {
  const auto node = node_with_id(view, id);
  auto held = shown_.extract(id);
  const auto before = held ? std::move(held.mapped()) : fed_node{};
  fed_node after;
  if (node != no_slot) {
    const auto shown = portray(view, node);
    after.hash = hash_of(shown);
    if (!held || after.hash != before.hash)
      changes.nodes.add(shown);
    for (const auto& edge : portray_edges_into(view, node))
      if (!std::ranges::binary_search(
              before.edges, after.edges.emplace_back(view.id_of(edge.from), hash_of(edge.shown))))
        changes.edges.add(edge.shown);
  } else if (held) {
    changes.removed_nodes.add(raw::quote(id));
  }
  for (const auto& [from, hash] : before.edges)
    if (!std::ranges::binary_search(after.edges, from, {},
                                    &std::pair<std::string, std::size_t>::first))
      changes.removed_edges.add(
          fmt::format(R"({{"from":{},"to":{}}})", raw::quote(from), raw::quote(id)));
  if (node != no_slot)
    shown_.emplace(id, std::move(after));
  return held.empty() != (node == no_slot);
}

std::vector<stream_event> feed::news(const graph_view& view, const query_graph& query) const {
  const std::string_view cursor = query.cursor;
  if (cursor.empty())
    return {snapshot(view, query.wants_snapshot)};
  const auto last = to_number<std::uint64_t>(cursor.substr(cursor.rfind('-') + 1));
  if (!last || cursor != id_for(*last) || *last > number_ || number_ - *last > deltas_.size())
    return {{"resync", {}, bytes{R"({"type":"resync"})"}}, snapshot(view, query.wants_snapshot)};
  std::vector<stream_event> events;
  for (auto number = *last + 1; number <= number_; ++number)
    events.push_back({"delta", id_for(number), deltas_[deltas_.size() - 1 - (number_ - number)]});
  return events;
}

stream_event feed::snapshot(const graph_view& view, bool is_whole) const {
  std::vector<slot> all;
  for (slot node = 0; is_whole && node < view.size(); ++node)
    if (view.shows(node))
      all.push_back(node);
  std::ranges::sort(all, {}, [&](slot node) { return std::string_view{view.id_of(node)}; });
  json_list nodes;
  json_list edges;
  for (const auto node : all) {
    nodes.add(portray(view, node));
    for (const auto& edge : portray_edges_into(view, node))
      edges.add(edge.shown);
  }
  return {"snapshot", id_for(number_),
          bytes{fmt::format(
              R"({{"type":"snapshot","number":{},"nodes":[{}],"edges":[{}],"missing":[{}]}})",
              number_, nodes.text(), edges.text(), missing_)}};
}

std::string feed::id_for(std::uint64_t number) const {
  return fmt::format("{}-{}", name_, number);
}

} // namespace fleetgate
