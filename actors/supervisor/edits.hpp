#pragma once

#include "messages/catalog.hpp"
#include "messages/control_messages.hpp"

#include <vector>

/// Operators' changes to a draft of the catalog.
namespace fleetgate::edits {

/// The id of the server that an operator means.
outcome<std::string> resolve(const snapshot& catalog, const server_reference& server);

/// Servers that are new or changed get `revision`.
std::vector<import_outcome> import(snapshot& draft, const import_servers& order,
                                   std::uint64_t revision);

bool is_edit(const control_command& command);

/// Makes the edit, and gives the report that it earns if the draft is published.
control_report apply(snapshot& draft, const control_command& command, std::uint64_t revision);

/// Whether they differ at most in where they were imported.
bool is_identical(const server_entry& one, const server_entry& other);

} // namespace fleetgate::edits
