#pragma once

#include "adapters/io/channel.hpp"
#include "adapters/oauth/login_desk.hpp"
#include "messages/interfaces.hpp"
#include "messages/loop.hpp"

namespace fleetgate {

/// Makes process links and HTTP links, on the loop that `io` belongs to. `private_paths` are what a
/// confined process must not reach.
connector_handle spawn_connector(loop& home, io_context& io,
                                 const std::vector<std::string>& private_paths,
                                 oauth::login_desk& logins);

} // namespace fleetgate
