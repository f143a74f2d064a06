#include "actors/graph/feed.hpp"
#include "actors/graph/queries.hpp"
#include "tests/unit/naive_graph.hpp"

#include <boost/json.hpp>
#include <doctest/doctest.h>
#include <fmt/format.h>

#include <random>
#include <ranges>

namespace fleetgate::testing {
namespace {

namespace json = boost::json;

constexpr std::array agent_names{"owner", "p0", "p1", "p2"};
constexpr int random_servers = 4;

/// Few ids and addresses, so that claims meet, merge and form cycles.
class random_fleet {
public:
  explicit random_fleet(unsigned seed) : random_(seed) {
    for (int number = 0; number < random_servers; ++number)
      add_server(fmt::format("s{}", number));
    for (const std::string name : std::views::drop(agent_names, 1)) {
      auto& allowed = grants.allowed[name];
      std::ranges::copy_if(grants.all, std::inserter(allowed, allowed.end()),
                           [&](const std::string&) { return one_in(3); });
      catalog.profiles[name] = std::make_shared<const profile>(profile{
          .name = name, .allow = {allowed.begin(), allowed.end()}, .role = control_role::views});
    }
    replace("fleet", fleet_region());
    for (int step = 0; step < 5; ++step)
      change();
  }

  snapshot catalog;
  tool_grants grants;
  graph_index index;
  std::set<std::string> touched;

  std::size_t below(std::size_t count) { return random_() % count; }
  bool one_in(std::size_t count) { return below(count) == 0; }

  std::string pick(const id_set& ids) {
    return *std::next(ids.begin(), static_cast<std::ptrdiff_t>(below(ids.size())));
  }

  void change() {
    const auto name = fmt::format("r{}", below(6));
    if (one_in(6))
      replace("fleet", fleet_region());
    else
      replace(name, one_in(5) ? nullptr : source_region());
  }

  [[nodiscard]] std::vector<region_state> regions() const {
    const auto all = std::views::values(regions_);
    return {all.begin(), all.end()};
  }

  [[nodiscard]] graph_rights rights_of(const std::string& agent) const {
    return {catalog, access::of_agent(catalog.profiles, agent), agent};
  }

private:
  void add_server(const std::string& name) {
    catalog.servers[name] = std::make_shared<const registration>(registration{name, {name}, name});
    listing listed;
    for (const auto* key : {"a", "b"})
      grants.all.insert(listed.components[family::tools]
                            .emplace_back(component{key, fmt::format("{}__{}", name, key)})
                            .public_name);
    catalog.listings[{name}] = std::make_shared<const listing>(std::move(listed));
  }

  void replace(const std::string& name, const region_ptr& content) {
    const region_state next{name, content, 1};
    index.replace(next, &touched);
    regions_[name] = next;
    if (!content)
      regions_.erase(name);
  }

  health_state any_health() { return static_cast<health_state>(below(4)); }

  std::string any_thing() {
    return one_in(3) ? fmt::format("device:d{}", below(6)) : fmt::format("service:v{}", below(12));
  }

  region_ptr fleet_region() {
    region content{{{"gateway:g"}}};
    for (const auto* name : agent_names) {
      if (!one_in(8))
        content.nodes.push_back({node_id(node_type::agent, name)});
      if (!one_in(4))
        content.edges.push_back({node_id(node_type::agent, name), "gateway:g"});
    }
    for (const auto& [name, server] : catalog.servers) {
      if (!one_in(8))
        content.nodes.push_back({"instance:" + name, {}, any_health(), name, name});
      content.edges.push_back({"gateway:g", "instance:" + name});
    }
    return std::make_shared<const region>(std::move(content));
  }

  grounds any_grounds() {
    grounds basis{static_cast<graph_source>(1 + below(7)), "", one_in(4) ? 0.3 : 1};
    basis.is_for_admins = basis.source == graph_source::observed;
    basis.stale_from = one_in(6) ? std::optional<wall_ms>{1} : std::nullopt;
    return basis;
  }

  region_ptr source_region() {
    region content{.absence = one_in(6) ? "away" : ""};
    for (auto count = below(6); count > 0; --count) {
      auto& node = content.nodes.emplace_back(node_claim{any_thing(), any_grounds(), any_health()});
      while (one_in(2))
        node.addresses.push_back(fmt::format("host:{}", below(6)));
    }
    for (auto count = below(10); count > 0; --count)
      content.edges.push_back(
          {one_in(4) ? fmt::format("instance:s{}", below(random_servers)) : any_thing(),
           any_thing(), any_grounds(), one_in(4)});
    return std::make_shared<const region>(std::move(content));
  }

  std::mt19937 random_;
  std::map<std::string, region_state> regions_;
};

std::string word_at(const json::value& object, std::string_view key) {
  const auto& value = object.at(key);
  return value.is_string() ? std::string{value.get_string()} : json::serialize(value);
}

/// Nodes by id, and edges by their ends, without their times.
struct graph_picture {
  std::map<std::string, json::value> nodes;
  std::map<std::pair<std::string, std::string>, json::value> edges;
  std::vector<std::string> order;
  id_set tools;

  /// Returns how many it had already.
  std::size_t add(json::value answer) {
    std::size_t repeated = 0;
    for (auto& node : answer.at("nodes").as_array()) {
      node.as_object().erase("last_seen");
      repeated +=
          nodes.insert_or_assign(order.emplace_back(word_at(node, "id")), node).second ? 0U : 1U;
    }
    for (auto& edge : answer.at("edges").as_array()) {
      edge.as_object().erase("last_seen");
      repeated += edges.insert_or_assign({word_at(edge, "from"), word_at(edge, "to")}, edge).second
                      ? 0U
                      : 1U;
    }
    if (const auto* const listed = answer.as_object().if_contains("tools"))
      tools.merge(json::value_to<id_set>(*listed));
    return repeated;
  }

  void apply(const json::value& delta) {
    for (const auto& id : delta.at("removed_nodes").as_array())
      REQUIRE(nodes.erase(std::string{id.as_string()}) == 1);
    for (const auto& edge : delta.at("removed_edges").as_array())
      REQUIRE(edges.erase({word_at(edge, "from"), word_at(edge, "to")}) == 1);
    add(delta);
  }

  [[nodiscard]] std::map<std::string, std::string> each(std::string_view key) const {
    std::map<std::string, std::string> values;
    for (const auto& [id, node] : nodes)
      values[id] = word_at(node, key);
    return values;
  }

  [[nodiscard]] id_set ids() const { return {order.begin(), order.end()}; }

  [[nodiscard]] id_pairs ends() const {
    const auto keys = std::views::keys(edges);
    return {keys.begin(), keys.end()};
  }
};

/// All pages, of which none may repeat anything.
graph_picture picture_of(query_graph query, auto&& answer) {
  graph_picture whole;
  do {
    const auto text = answer(query);
    REQUIRE(text.has_value());
    const auto page = json::parse(text->view());
    REQUIRE(whole.add(page) == 0);
    query.cursor = word_at(page, "next_cursor");
  } while (query.cursor != "null");
  return whole;
}

graph_picture ask(const graph_view& view, const query_graph& query) {
  return picture_of(query, [&](const query_graph& page) { return answer_query(view, page); });
}

void check_listing(const graph_view& view, const naive_graph& naive, std::size_t limit) {
  const auto listed = ask(view, {.limit = limit});
  REQUIRE(listed.ids() == naive.nodes);
  CHECK(listed.ends() == naive.edges);
  id_set down;
  for (const auto& [id, health] : listed.each("health")) {
    CHECK(health == naive.health_of(id));
    if (health == "down" && id.starts_with("service:"))
      down.insert(id);
  }
  CHECK(ask(view, {.types = {node_type::service}, .healths = {health_state::down}}).ids() == down);
}

void check_neighbors(const graph_view& view, const naive_graph& naive, const query_graph& query) {
  std::map<std::string, std::string> expected;
  for (const auto& [id, distance] :
       naive.distances(query.subject, query.direction != edge_direction::out,
                       query.direction != edge_direction::in))
    if (distance <= query.depth)
      expected[id] = std::to_string(distance);
  const auto near = ask(view, query);
  CHECK(near.each("depth") == expected);
  CHECK(near.ends() == naive.edges_among(near.ids()));
}

void check_blast_radius(const graph_view& view, const naive_graph& naive, const std::string& viewer,
                        const query_graph& query) {
  const auto blast = ask(view, query);
  CHECK(blast.each("impact") == naive.impacts(query.subject));
  CHECK(blast.order.front() == query.subject);
  CHECK(blast.ends() == naive.edges_among(blast.ids()));
  id_set tools;
  for (const auto& id : blast.order)
    if (id.starts_with("instance:"))
      tools.merge(naive.tools_of(id, viewer));
  CHECK(blast.tools == tools);
}

/// `was` and `now` are whole graphs.
void check_changes(const auto& changes, const auto& was, const auto& now) {
  auto rebuilt = was;
  for (auto [key, entry] : changes) {
    const auto change = word_at(entry, "change");
    entry.as_object().erase("change");
    entry.as_object().erase("was");
    CHECK(was.contains(key) == (change != "added"));
    CHECK((change != "changed" || was.at(key) != entry));
    rebuilt[key] = entry;
    if (change == "removed")
      rebuilt.erase(key);
  }
  CHECK(rebuilt == now);
}

TEST_CASE("every graph query agrees with a naive reference, for every viewer") {
  using enum graph_question;
  for (unsigned seed = 0; seed < 60; ++seed) {
    CAPTURE(seed);
    random_fleet fleet{seed};
    const std::string viewer = agent_names.at(fleet.one_in(2) ? 0 : 1 + fleet.below(3));
    const double least = fleet.one_in(2) ? 0.5 : 0;
    const naive_graph naive{fleet.regions(), fleet.grants, viewer, least};
    const auto rights = fleet.rights_of(viewer);
    const graph_view view{fleet.index, rights, least};
    check_listing(view, naive, 1 + fleet.below(9));
    for (const auto& id : naive.nodes) {
      CAPTURE(id);
      check_neighbors(view, naive,
                      {.question = neighbors,
                       .subject = id,
                       .depth = 1 + fleet.below(3),
                       .direction = static_cast<edge_direction>(fleet.below(3)),
                       .limit = 2 + fleet.below(9)});
      check_blast_radius(view, naive, viewer,
                         {.question = blast_radius, .subject = id, .limit = 2 + fleet.below(9)});
      const auto target = fleet.pick(naive.nodes);
      const auto way = ask(view, {path, id, target});
      CHECK(way.order == naive.path(id, target));
      CHECK(way.edges.size() == std::max<std::size_t>(way.order.size(), 1) - 1);
    }
    for (const auto& id : naive_graph{fleet.regions(), fleet.grants, "owner", 0}.nodes)
      if (!naive.nodes.contains(id))
        CHECK(answer_query(view, {neighbors, id}).error().code == failure_code::not_found);
  }
}

TEST_CASE("an index, a stream and a diff that follow changes agree with a rebuild") {
  for (unsigned seed = 0; seed < 40; ++seed) {
    CAPTURE(seed);
    random_fleet fleet{seed};
    const auto rights = fleet.rights_of(agent_names.at(seed % 2));
    feed events{"feed", {fleet.index, rights}};
    auto last = events.news({fleet.index, rights}, {}).at(0);
    graph_picture followed;
    followed.add(json::parse(last.data.view()));
    for (int step = 0; step < 15; ++step) {
      CAPTURE(step);
      const graph_index earlier{fleet.regions()};
      const auto was = followed;
      do
        fleet.change();
      while (fleet.one_in(3));
      const graph_view view{fleet.index, rights};
      const graph_index rebuilt{fleet.regions()};
      REQUIRE(answer_query(view, {})->view() == answer_query({rebuilt, rights}, {})->view());

      events.advance(fleet.index, view, std::exchange(fleet.touched, {}));
      for (const auto& event : events.news(view, {.cursor = last.id}))
        followed.apply(json::parse((last = event).data.view()));
      const auto whole = ask(view, {});
      REQUIRE(followed.nodes == whole.nodes);
      REQUIRE(followed.edges == whole.edges);

      const auto diff = picture_of({.limit = 1 + fleet.below(4)}, [&](const query_graph& page) {
        return answer_diff({earlier, rights}, view, page);
      });
      check_changes(diff.nodes, was.nodes, whole.nodes);
      check_changes(diff.edges, was.edges, whole.edges);
    }
  }
}

} // namespace
} // namespace fleetgate::testing
