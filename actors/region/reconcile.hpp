#pragma once

#include "messages/graph.hpp"
#include "messages/time.hpp"

namespace fleetgate {

/// What a source has said, joined with what was known: an edge keeps its `since`, a connection that
/// is seen again gains confidence, and what the source no longer has stays as stale for `linger`.
/// `known` may have no content.
region reconcile(const region_state& known, const region_state& said, milliseconds linger);

/// Takes out what was last seen before `time`.
void forget_before(region& content, wall_ms time);

/// When the stalest entry was last seen.
std::optional<wall_ms> stalest(const region& content);

} // namespace fleetgate
