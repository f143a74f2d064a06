#pragma once

#include "messages/failure.hpp"

#include <boost/json/value.hpp>

#include <iosfwd>
#include <string>

namespace fleetgate::trace {

/// Runs the real actors on a trace, up to the first step in which they do anything else than they
/// did. The report has `steps`, `gaps`, `ends_early`, `generations_checked` and `difference`. A
/// failure means that the trace cannot be read.
outcome<boost::json::value> replay(std::istream& lines);

outcome<boost::json::value> replay_file(const std::string& path);

} // namespace fleetgate::trace
