#pragma once

#include "adapters/cluster/frames.hpp"
#include "adapters/io/channel.hpp"
#include "messages/loop.hpp"

namespace fleetgate::cluster {

/// Takes over a connection, and stands in for the session of another node that wants a child.
void serve_remote_session(loop& home, supervisor_handle supervisor, verified_caller caller,
                          child_wanted wanted, channel_ptr stream);

} // namespace fleetgate::cluster
