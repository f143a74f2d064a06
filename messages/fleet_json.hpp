#pragma once

#include "messages/control_messages.hpp"

#include <boost/json/object.hpp>

/// The fleet's state as REST, `--json` and the meta-tools give it.
namespace fleetgate {

/// Null for none.
boost::json::value describe(const std::optional<failure>& problem);

boost::json::object describe(const generation_stamp& stamp);
boost::json::object describe(const server_status& status);
boost::json::object describe(const fleet_report& fleet);

/// Says that `auto` now means `search`. Empty if it does not.
std::string search_notice(const fleet_report& fleet);

} // namespace fleetgate
