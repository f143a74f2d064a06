#pragma once

#include "actors/rules/history.hpp"
#include "messages/fleet_actor.hpp"
#include "messages/graph_messages.hpp"

namespace fleetgate {

struct group_state {
  graph_handle graph;
  region_state current;
  ageing policy;
  /// When the last report came, and the time that it gave.
  time_point heard_at;
  wall_ms heard_time = 0;
  /// When a source that is away loses its entries.
  time_point forget_at = never;
  history past;
};
BOOST_DESCRIBE_STRUCT(group_state, (),
                      (graph, current, policy, heard_at, heard_time, forget_at, past))

/// Keeps one region current, and lets what is no longer confirmed turn stale and then go.
class region_group : public fleet_actor<region_group, group_handle, group_state> {
public:
  region_group(birth origin, group_state state);

  void on(const region_reported& report);
  void on(wake_up notice);

  void turn_down(const region_reported& report, const failure& problem);
  void recover(const failure& problem);
  [[nodiscard]] actor_status status() const;

private:
  /// Returns whether it differs.
  bool adopt(region next);
  void plan_ageing();
  [[nodiscard]] wall_ms wall_clock() const;
};

} // namespace fleetgate
