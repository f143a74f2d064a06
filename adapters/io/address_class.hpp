#pragma once

#include <string_view>

namespace fleetgate {

/// Whether an IPv4 or IPv6 address is one of the open internet: not loopback, private, link-local,
/// shared, multicast or otherwise special, and no IPv6 wrapping of an address that is.
bool is_public_address(std::string_view address);

} // namespace fleetgate
