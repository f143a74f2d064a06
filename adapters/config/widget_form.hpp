#pragma once

#include "messages/failure.hpp"
#include "messages/widget.hpp"

#include <boost/json/fwd.hpp>

namespace fleetgate {

outcome<widget> read_widget(const std::string& name, const boost::json::value& declared);

/// The `widgets` of a fleet file, which may be null.
outcome<std::vector<widget>> read_widgets(const boost::json::value& declared);

/// Without its name and source.
boost::json::object write_widget(const widget& card);

} // namespace fleetgate
