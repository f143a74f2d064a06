#pragma once

#include "adapters/io/channel.hpp"
#include "messages/registration.hpp"

namespace fleetgate {

/// Finds out, without speaking to it, why a server could not be started or reached, if so.
void check_launch_of(io_context& io, const registration_ptr& server,
                     const std::function<void(std::optional<failure>)>& done);

} // namespace fleetgate
