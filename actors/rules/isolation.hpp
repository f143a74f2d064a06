#pragma once

#include "messages/caller.hpp"
#include "messages/catalog.hpp"

#include <string>
#include <vector>

/// Which servers, and which of their children, belong to whom.
namespace fleetgate {

/// Callers with the same key share a server's child, and the scope of its lists. The key of a
/// shared server is the common scope's.
std::string isolation_key(const registration& server, const audience& who);

/// The key of the child itself. It differs only for the children of a client that gives its roots
/// on request: there is one for each set of roots, and they share a scope, as such a client's lists
/// cannot depend on its roots.
std::string child_key(const registration& server, const audience& who);

/// `place` with the roots in this result of `roots/list`.
workspace with_roots(workspace place, std::string_view result);

/// Whether the child under that key serves one workspace alone, and so starts in its directory.
bool is_bound_to_workspace(const registration& server, const audience& who);

/// That directory. A project's server always works in its project, however the caller came by it.
const std::string& directory_for(const registration& server, const audience& who);

/// Roots widen what a local server may touch, so only those whom the owner trusts may give them.
bool may_give_roots(const registration& server, const audience& who);

/// The servers offered in this workspace, in order of name. A project's server hides one of the
/// same name from a wider place.
std::vector<registration_ptr> servers_offered(const snapshot& catalog, const workspace& place);

} // namespace fleetgate
