#pragma once

#include "adapters/system/process.hpp"

#include <string_view>

/// Every server runs under a *keeper*: a small process that adopts whatever the server leaves
/// behind, so that no fork or `setsid` can take a descendant out of its sight. It ends the whole
/// tree when the server exits, when the node asks, and when the node dies.
namespace fleetgate::keeper {

/// What the node writes to a keeper. Both end in SIGKILL for all that is left.
inline constexpr std::string_view stop_after_grace = "s";
inline constexpr std::string_view stop_now = "t";

/// Starts the server and keeps it. `control` first gets the server's id as an `int`, or the negated
/// number of an error; then one line when the server has exited, such as "exited with status 1".
/// Returns once the last descendant has ended.
void keep(process_plan plan, standard_streams streams, const descriptor& control);

/// Ends all descendants of this process, after the time that keepers need for it themselves.
void end_orphans();

/// Makes this process adopt its orphaned descendants, and deaf to the signals that stop a node.
void become_guardian(const char* name);

} // namespace fleetgate::keeper
