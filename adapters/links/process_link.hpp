#pragma once

#include "adapters/io/channel.hpp"
#include "adapters/system/confinement.hpp"
#include "messages/link_messages.hpp"
#include "messages/loop.hpp"

namespace fleetgate {

/// Starts the server's process off the loop, and links the child to its pipes.
void open_process_link(loop& home, io_context& io, open_link order,
                       const std::shared_ptr<const private_files>& files,
                       const std::vector<secret>& secrets);

} // namespace fleetgate
