#pragma once

#include "messages/access.hpp"
#include "messages/control_messages.hpp"

/// Who may give the supervisor which command, and what they see of the fleet.
namespace fleetgate::control_rules {

/// The command as it will be carried out for this caller, or why it will not be.
outcome<control_command> permit(control_command command, const verified_caller& caller,
                                const access& rights);

/// The catalog without the servers and definitions that do not exist for this caller. Below an
/// admin, it has only the listings that this principal is served, and need have no servers but
/// those that are `wanted`.
snapshot_ptr visible_part(const snapshot_ptr& catalog, const access& rights,
                          const std::string& principal,
                          const std::set<std::string>* wanted = nullptr);

/// What the audit log is told of a request, but for its outcome.
audit_entry entry_for(const control_request& request);

/// The id of a server that exists for this caller.
outcome<std::string> resolve(const snapshot& catalog, const server_reference& server,
                             const access& rights);

} // namespace fleetgate::control_rules
