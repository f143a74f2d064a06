#include "actors/graph/graph.hpp"
#include "adapters/history/history_store.hpp"
#include "messages/graph_messages.hpp"
#include "messages/login_messages.hpp"
#include "runtime/actor_host.hpp"
#include "tests/unit/scratch_directory.hpp"
#include "tests/unit/stepped_loop.hpp"

#include <boost/json.hpp>

namespace fleetgate::testing {
namespace {

namespace json = boost::json;
using namespace std::chrono_literals;

/// The real graph and its groups, in virtual time.
class virtual_graph {
public:
  virtual_graph() { tell(graph_, catalog_changed{std::make_shared<const snapshot>()}); }

  void pass(milliseconds duration) {
    loop_.pass(duration);
    time_ += duration.count();
  }

  void report(region content, ageing policy) {
    tell(graph_,
         region_reported{{"test:source", std::make_shared<const region>(std::move(content)), time_},
                         policy});
    loop_.settle();
  }

  json::value whole() {
    tell(graph_,
         graph_asked{caller_named("owner"), {}, {spawn_fake<operator_handle>(loop_, ear_)}});
    loop_.settle();
    return json::parse(std::get<graph_report>(ear_->last).json.view());
  }

  /// "a:healthy b:unknown".
  std::string healths() {
    std::vector<std::string> words;
    for (const auto answer = whole(); const auto& node : answer.at("nodes").as_array())
      words.push_back(fmt::format("{}:{}", node.at("label").as_string().c_str(),
                                  node.at("health").as_string().c_str()));
    return fmt::to_string(fmt::join(words, " "));
  }

private:
  struct ear {
    control_report last;
    void on(control_reply reply) { last = std::move(reply.report); }
  };

  actor_host actors_;
  stepped_loop loop_{actors_.system()};
  graph_handle graph_ = spawn_graph(loop_, {});
  std::shared_ptr<ear> ear_ = std::make_shared<ear>();
  wall_ms time_ = 1'800'000'000'000;
};

region services(std::initializer_list<const char*> names,
                graph_source source = graph_source::docker) {
  region content;
  for (const auto* name : names)
    content.nodes.push_back(
        {node_id(node_type::service, name), {source, "", 0.3}, health_state::healthy});
  return content;
}

TEST_CASE("what a source no longer lists is unknown before it goes") {
  virtual_graph graph;
  graph.report(services({"a", "b"}), {.linger = 10min});
  graph.pass(1min);
  graph.report(services({"a"}), {.linger = 10min});
  CHECK(graph.healths() == "a:healthy b:unknown");
  CHECK(graph.whole().at_pointer("/nodes/1/last_seen") == "2027-01-15T08:00:00.000Z");
  graph.pass(8min);
  CHECK(graph.healths() == "a:healthy b:unknown");
  graph.pass(2min);
  CHECK(graph.healths() == "a:healthy");
  graph.report({}, {});
}

TEST_CASE("a silent source is missing, and its entries are unknown for a week") {
  virtual_graph graph;
  graph.report(services({"a"}), {3min});
  graph.pass(2min);
  graph.report(services({"a"}), {3min});
  graph.pass(2min);
  CHECK(graph.whole().at("missing").as_array().empty());
  graph.pass(2min);
  CHECK(graph.healths() == "a:unknown");
  CHECK(graph.whole().at_pointer("/missing/0/source") == "source");
  graph.pass(limits::away_source_time - 2min);
  CHECK(graph.healths() == "a:unknown");
  graph.pass(2min);
  CHECK(graph.healths().empty());
  CHECK(graph.whole().at("missing").as_array().empty());
}

TEST_CASE("a source that comes back is believed again, and an edge keeps its since") {
  virtual_graph graph;
  auto content = services({"a", "b"});
  content.edges.push_back({"service:a", "service:b"});
  graph.report(content, {});
  graph.pass(1h);
  graph.report({.absence = "refused"}, {});
  CHECK(graph.healths() == "a:unknown b:unknown");
  graph.pass(1h);
  graph.report(content, {});
  CHECK(graph.healths() == "a:healthy b:healthy");
  CHECK(graph.whole().at_pointer("/edges/0/since") == "2027-01-15T08:00:00.000Z");
  graph.pass(2 * limits::away_source_time);
  CHECK(graph.healths() == "a:healthy b:healthy");
  graph.report({}, {});
}

TEST_CASE("a peer gains confidence with each sighting, and only so many are kept") {
  virtual_graph graph;
  std::vector<int> percents;
  for (int sighting = 0; sighting < 15; ++sighting) {
    graph.report(services({"a"}, graph_source::observed), {.linger = 1h});
    percents.push_back(static_cast<int>(
        std::lround(100 * graph.whole().at_pointer("/nodes/0/confidence").as_double())));
  }
  CHECK(percents == std::vector{30, 44, 55, 64, 71, 77, 82, 86, 89, 91, 93, 94, 95, 95, 95});
  for (std::size_t peer = 0; peer < 2 * limits::kept_peers; ++peer)
    graph.report(services({std::to_string(peer).c_str()}, graph_source::observed), {.linger = 1h});
  CHECK(graph.whole().at("nodes").as_array().size() == limits::kept_peers);
  graph.report({}, {});
}

region_changed version_at(wall_ms time, const std::string& name, const char* service) {
  return {{name, service != nullptr ? std::make_shared<const region>(services({service})) : nullptr,
           time},
          time};
}

std::string services_at(history_store& store, wall_ms time) {
  const auto regions = store.regions_at(time);
  if (!regions)
    return regions.error().message;
  std::set<std::string> names;
  for (const auto& kept : *regions)
    names.emplace(name_in(kept.content->nodes.at(0).id));
  return fmt::to_string(fmt::join(names, " "));
}

TEST_CASE("the history gives each region as it was, also after a restart and past its retention") {
  const scratch_directory scratch;
  const history_retention keeps{10s, limits::mebibyte};
  {
    auto store = history_store::open(scratch / "graph", keeps);
    REQUIRE(store.has_value());
    REQUIRE(!store->add(std::vector{version_at(1000, "one", "a"), version_at(1000, "still", "s"),
                                    version_at(2000, "one", "lost"), version_at(2000, "one", "b"),
                                    version_at(3000, "two", "c"), version_at(4000, "one", nullptr)},
                        4000));
  }
  auto store = history_store::open(scratch / "graph", keeps);
  REQUIRE(store.has_value());
  CHECK(services_at(*store, 999) == "The graph's history begins at 1970-01-01T00:00:01.000Z");
  CHECK(services_at(*store, 1999) == "a s");
  CHECK(services_at(*store, 2000) == "b s");
  CHECK(services_at(*store, 3500) == "b c s");
  CHECK(services_at(*store, 4000) == "c s");
  REQUIRE(!store->add({}, 13'000));
  CHECK(services_at(*store, 1999) == "The graph's history begins at 1970-01-01T00:00:02.000Z");
  CHECK(services_at(*store, 2000) == "b s");
}

TEST_CASE("small changes to a large region take little of the history") {
  const scratch_directory scratch;
  auto store = history_store::open(scratch / "graph", {24h, 1});
  REQUIRE(store.has_value());
  region large;
  for (int number = 0; number < 1000; ++number)
    large.nodes.push_back({fmt::format("device:d{}", number)});
  std::vector<region> versions;
  for (wall_ms time = 1; time <= 50; ++time) {
    auto& next = versions.emplace_back(large);
    next.nodes.at(static_cast<std::size_t>(time * 7)).health = health_state::down;
    next.nodes.erase(next.nodes.begin() + time);
    REQUIRE(!store->add(
        std::vector{region_changed{{"one", std::make_shared<const region>(next), time}, time}},
        time));
  }
  for (wall_ms time = 1; const auto& expected : versions)
    CHECK(*store->regions_at(time++)->at(0).content == expected);
}

TEST_CASE("the history keeps to its size, and reads back every member of a region") {
  const scratch_directory scratch;
  auto store = history_store::open(scratch / "graph", {24h, 1000});
  REQUIRE(store.has_value());
  const grounds basis{graph_source::observed, "seen", 0.55, true, 7};
  const auto full = std::make_shared<const region>(
      region{{{"device:a", basis, health_state::degraded, "A \"b\"", "ref", {"host:1"}}},
             {{"service:b", "device:a", basis, true, health_state::down, 5}},
             "away"});
  for (wall_ms time = 1; time <= 100; ++time)
    REQUIRE(!store->add(std::vector{region_changed{{"one", full, time}, time}}, time));
  CHECK(store->regions_at(50).error().code == failure_code::not_found);
  CHECK(*store->regions_at(99)->at(0).content == *full);
}

} // namespace
} // namespace fleetgate::testing
