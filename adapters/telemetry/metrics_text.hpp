#pragma once

#include "adapters/telemetry/instruments.hpp"
#include "messages/control_messages.hpp"

#include <boost/json/object.hpp>

namespace fleetgate {

/// In Prometheus's text format, for the servers in `census`, which must have a fleet.
std::string write_metrics(const instruments& measured, const actor_report& census, bool is_admin);

/// What `GET /api/stats` gives for these servers, after `since` in seconds since 1970.
boost::json::object describe_stats(const call_meter& calls,
                                   const std::vector<server_status>& servers, std::int64_t since);

} // namespace fleetgate
