#pragma once

#include "adapters/server/rest_call.hpp"

/// The routes under /graph.
namespace fleetgate::rest {

rest_plan ask_graph(const rest_call& call, graph_question question);
rest_plan put_region(const rest_call& call);
rest_plan delete_region(const rest_call& call);

} // namespace fleetgate::rest
