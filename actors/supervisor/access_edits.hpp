#pragma once

#include "messages/control_messages.hpp"

/// Operators' changes to who may use what, in a draft of the catalog.
namespace fleetgate::access_edits {

std::vector<import_outcome> import_profiles(snapshot& draft, const import_servers& order);

std::optional<failure> add_token(snapshot& draft, const token_record& token);
std::optional<failure> remove_token(snapshot& draft, const std::string& name);

control_report approve(snapshot& draft, const std::string& server, const approve_tools& order);

} // namespace fleetgate::access_edits
