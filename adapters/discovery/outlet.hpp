#pragma once

#include "adapters/system/wall_clock.hpp"
#include "messages/graph_messages.hpp"

namespace fleetgate::discovery {

inline wall_ms current_time() {
  return wall_now().time_since_epoch().count();
}

/// Where sources put their regions.
struct outlet {
  graph_handle graph;

  /// Null removes the region.
  void report(std::string name, region_ptr content, ageing policy = {}) const {
    tell(graph, region_reported{{std::move(name), std::move(content), current_time()}, policy});
  }

  void report(std::string name, region content, ageing policy = {}) const {
    report(std::move(name), std::make_shared<const region>(std::move(content)), policy);
  }
};

/// The names of the regions that are not made from the catalog alone.
inline std::string check_region(const std::string& id) {
  return "check:" + id;
}

inline constexpr std::string_view discovery_prefix = "discovery:";

inline std::string discovery_region(std::string_view id) {
  return std::string{discovery_prefix}.append(name_in(id));
}

inline std::string peers_region(const std::string& server) {
  return "peers:" + server;
}

} // namespace fleetgate::discovery
