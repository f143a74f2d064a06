#pragma once

#include "messages/failure.hpp"
#include "messages/registration.hpp"

#include <boost/json/object.hpp>

#include <cstdint>
#include <string>

namespace fleetgate {

enum class secrets : std::uint8_t { hidden, revealed };

/// An entry as a fleet file holds it: only what differs from the defaults, and no name, workspace
/// or context. With its secrets revealed, it imports again to the same entry. With any of them
/// hidden, it is refused.
boost::json::object write_entry(const server_entry& entry, secrets shown);

/// The inverse of `write_entry`. It expands nothing, looks at no file, and refuses unknown keys.
outcome<server_entry> read_entry(std::string name, const boost::json::object& entry);

/// Whole seconds are written as an integer, since Boost.JSON writes 30.0 as 3E1.
boost::json::value in_seconds(milliseconds length);

} // namespace fleetgate
