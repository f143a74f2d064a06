#pragma once

#include "adapters/config/entry_json.hpp"
#include "messages/fleet_json.hpp"

#include <boost/json/object.hpp>

/// The bodies of REST responses, which `--json` prints as they are.
namespace fleetgate::rest {

using fleetgate::describe;

boost::json::object describe(const refresh_report& refreshed);
boost::json::object describe(const import_report& imported);
boost::json::object describe(const log_report& log);
boost::json::object describe(const actor_report& census);

boost::json::object describe(const login_report& report);
boost::json::object describe(const approval_report& approved);
boost::json::object describe(const token_record& token);
/// As JSON text, since the records are that already.
std::string describe(const audit_report& page);

boost::json::object describe_with_tools(const fleet_report& fleet, control_role role);
boost::json::object describe_tokens(const snapshot& catalog);
boost::json::object describe_profiles(const snapshot& catalog);

/// A fleet file. Projects' servers stand under `projects`, as in `~/.claude.json`.
boost::json::object export_fleet(const snapshot& catalog, secrets shown);

} // namespace fleetgate::rest
