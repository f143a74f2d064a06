#pragma once

#include "messages/profile.hpp"

#include <boost/json/value.hpp>

#include <vector>

namespace fleetgate {

/// Reads the object under a fleet file's "profiles", or null. Any fault fails them all, an unknown
/// key included, since a misspelt "deny" would open what it was meant to close.
outcome<std::vector<profile>> read_profiles(const boost::json::value& declared);

boost::json::object write_profile(const profile& rules);

} // namespace fleetgate
