#pragma once

#include "actors/generation/candidate.hpp"
#include "actors/rules/history.hpp"
#include "messages/catalog_messages.hpp"
#include "messages/fleet_actor.hpp"

namespace fleetgate {

struct generation_state {
  /// Until the snapshot is built.
  std::optional<blueprint> plan;
  supervisor_handle supervisor;
  snapshot_ptr catalog;
  /// The part of it that differs between audiences, once a view has been asked for.
  snapshot_ptr varying;
  /// By the key of an access, and a selection from that part.
  std::map<std::pair<std::string, std::vector<listing_key>>, catalog_view_ptr> views;
  history past;
};
BOOST_DESCRIBE_STRUCT(generation_state, (), (plan, supervisor, catalog, varying, views, past))

class generation : public fleet_actor<generation, generation_handle, generation_state> {
public:
  generation(birth origin, generation_state state) : fleet_actor(origin, std::move(state)) {}

  void on(start_up order);
  void on(const need_view& request);

  void turn_down(start_up order, const failure& problem);
  static void turn_down(const need_view& request, const failure& problem);
  void recover(const failure& problem);
  [[nodiscard]] actor_status status() const;
};

} // namespace fleetgate
