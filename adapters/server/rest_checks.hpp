#pragma once

#include "adapters/server/rest_call.hpp"

/// The routes for doctors, canaries and monitoring.
namespace fleetgate::rest {

rest_plan examine(const rest_call& call);
rest_plan show_store(const rest_call& call);
rest_plan show_metrics(const rest_call& call);
rest_plan show_stats(const rest_call& call);

} // namespace fleetgate::rest
