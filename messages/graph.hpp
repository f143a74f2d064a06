#pragma once

#include <boost/describe.hpp>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// What the service graph is made of: claims that sources make, gathered in regions.
namespace fleetgate {

/// Milliseconds since 1970. Actors get it only in messages.
using wall_ms = std::int64_t;

enum class node_type : std::uint8_t { agent, gateway, instance, service, device };
BOOST_DESCRIBE_ENUM(node_type, agent, gateway, instance, service, device)

/// From no knowledge to the worst.
enum class health_state : std::uint8_t { unknown, healthy, degraded, down };
BOOST_DESCRIBE_ENUM(health_state, unknown, healthy, degraded, down)

/// The best first.
enum class graph_source : std::uint8_t {
  fleet,
  check,
  declared,
  home_assistant,
  pushed,
  docker,
  guessed,
  observed,
};
BOOST_DESCRIBE_ENUM(graph_source, fleet, check, declared, home_assistant, pushed, docker, guessed,
                    observed)

/// Why a source believes in a node or an edge.
struct grounds {
  graph_source source = graph_source::fleet;
  std::string evidence;
  double confidence = 1;
  bool is_for_admins = false;
  /// When it was last seen, if it has gone stale. Otherwise it is as fresh as its region.
  std::optional<wall_ms> stale_from;

  bool operator==(const grounds&) const = default;
};
BOOST_DESCRIBE_STRUCT(grounds, (), (source, evidence, confidence, is_for_admins, stale_from))

struct node_claim {
  /// `TYPE:NAME`.
  std::string id;
  grounds basis;
  health_state health = health_state::unknown;
  std::string label;
  std::string ref;
  /// Each `HOST:PORT` by which another source could know it.
  std::vector<std::string> addresses;

  bool operator==(const node_claim&) const = default;
};
BOOST_DESCRIBE_STRUCT(node_claim, (), (id, basis, health, label, ref, addresses))

/// `from` needs `to`. Its type follows from that of `from`.
struct edge_claim {
  std::string from;
  std::string to;
  grounds basis;
  /// `from` is only degraded without `to`.
  bool is_optional = false;
  /// Nothing leaves it to `to`.
  std::optional<health_state> health;
  /// The region's group fills it in.
  wall_ms since = 0;

  bool operator==(const edge_claim&) const = default;
};
BOOST_DESCRIBE_STRUCT(edge_claim, (), (from, to, basis, is_optional, health, since))

/// All that one source says of one part of the graph. It is immutable once it is shared.
struct region {
  std::vector<node_claim> nodes;
  std::vector<edge_claim> edges;
  /// Why its source is away, if it is.
  std::string absence;

  [[nodiscard]] std::size_t size() const { return nodes.size() + edges.size(); }

  /// Makes stale all that was fresh at `seen`.
  void turn_stale(wall_ms seen);

  bool operator==(const region&) const = default;
};
BOOST_DESCRIBE_STRUCT(region, (), (nodes, edges, absence))

using region_ptr = std::shared_ptr<const region>;

struct region_state {
  /// `KIND:NAME`.
  std::string name;
  /// Null if there is no such region.
  region_ptr content;
  /// When its source was last heard.
  wall_ms seen = 0;
};
BOOST_DESCRIBE_STRUCT(region_state, (), (name, content, seen))

inline constexpr std::string_view pushed_prefix = "pushed:";

/// It is printable, whatever `name` holds.
std::string node_id(node_type type, std::string_view name);

/// Nothing if `id` does not begin with one.
std::optional<node_type> type_of(std::string_view id);

/// What follows the first colon of an id or a region's name.
inline std::string_view name_in(std::string_view id) {
  return id.substr(id.find(':') + 1);
}

/// As RFC 3339 has it, in UTC.
std::string to_timestamp(wall_ms time);

} // namespace fleetgate
