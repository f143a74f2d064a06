#pragma once

#include "messages/graph.hpp"
#include "messages/limits.hpp"
#include "messages/secret.hpp"

#include <boost/describe.hpp>

#include <map>
#include <memory>
#include <string>
#include <vector>

/// Services and devices, as a fleet file declares them or another inventory pushes them.
namespace fleetgate {

struct dependency {
  /// A node's id.
  std::string on;
  double confidence = 1;
  bool is_optional = false;

  bool operator==(const dependency&) const = default;
};
BOOST_DESCRIBE_STRUCT(dependency, (), (on, confidence, is_optional))

enum class watch_kind : std::uint8_t { check, docker, home_assistant };
BOOST_DESCRIBE_ENUM(watch_kind, check, docker, home_assistant)

/// What the node is to contact.
struct watch_order {
  watch_kind kind = watch_kind::check;
  secret url;
  secret token;
  std::string ca_file;
  milliseconds interval = limits::check_interval;

  bool operator==(const watch_order&) const = default;
};
BOOST_DESCRIBE_STRUCT(watch_order, (), (kind, url, token, ca_file, interval))

struct inventory_entry {
  std::string label;
  secret url;
  std::vector<dependency> depends_on;
  /// Only a fleet file has this.
  std::optional<watch_order> watch;
  /// Only a push has these.
  health_state health = health_state::unknown;
  std::string ref;

  bool operator==(const inventory_entry&) const = default;
};
BOOST_DESCRIBE_STRUCT(inventory_entry, (), (label, url, depends_on, watch, health, ref))

/// By node id.
using inventory = std::map<std::string, inventory_entry>;
using inventory_ptr = std::shared_ptr<const inventory>;

} // namespace fleetgate
