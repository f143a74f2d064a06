#pragma once

#include <boost/json/fwd.hpp>

#include <string>
#include <vector>

/// The forms in which the `nodes` and `edges` of a graph's answer are printed, as lines.
namespace fleetgate::drawing {

using lines = std::vector<std::string>;

lines tree(const boost::json::value& answer);
lines dot(const boost::json::value& answer);
lines mermaid(const boost::json::value& answer);

} // namespace fleetgate::drawing
