#include "actors/supervisor/control_rules.hpp"
#include "actors/supervisor/supervisor_actor.hpp"

namespace fleetgate {

void supervisor::on(want_survey request) {
  state_.survey_is_wanted = true;
  state_.survey_is_due |= request.at_once;
}

void supervisor::send_survey() {
  if (!state_.survey_is_due || !state_.adapters.surveyor || state_.stopping)
    return;
  state_.survey_is_due = state_.survey_is_wanted = false;
  fleet_surveyed survey{.supervisor = self(),
                        .catalog = state_.catalog,
                        .sessions = state_.agents.counts(),
                        .cluster = state_.cluster.view};
  // With no principal, so that nothing shows that was learnt under a user's login.
  for (const auto& [id, server] : state_.catalog->servers)
    survey.servers.push_back(status_of(server, *state_.catalog, {}));
  for (const auto* const record : state_.children.all())
    if (record->process != 0 && !record->retired && !record->is_examined)
      survey.processes[record->server->id].push_back(record->process);
  tell(state_.adapters.surveyor, std::move(survey));
}

/// A survey goes first, so that whoever has made a change sees it.
std::optional<failure> supervisor::pass_to_surveyor(const control_request& request) {
  const auto& surveyor = state_.adapters.surveyor;
  if (!surveyor || state_.stopping)
    return node_stopping();
  send_survey();
  asker from{request.from, state_.adapters.audit, control_rules::entry_for(request)};
  if (const auto* const query = std::get_if<query_graph>(&request.command))
    tell(surveyor, graph_asked{request.caller.value(), *query, std::move(from)});
  else
    tell(surveyor, region_pushed{std::get<push_region>(request.command), std::move(from)});
  return std::nullopt;
}

} // namespace fleetgate
