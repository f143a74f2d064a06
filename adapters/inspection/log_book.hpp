#pragma once

#include "messages/interfaces.hpp"
#include "messages/loop.hpp"

namespace fleetgate {

/// Keeps the end of each server's log, and hands new lines to those who follow it.
log_handle spawn_log_book(loop& home);

} // namespace fleetgate
