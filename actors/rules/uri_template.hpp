#pragma once

#include <cstddef>
#include <string_view>

/// Just enough of RFC 6570 to choose a server. Reading the variables is left to that server.
namespace fleetgate::uri_template {

/// Whether `uri` has the literal parts of `pattern` in order, with anything for its expressions.
bool matches(std::string_view pattern, std::string_view uri);

/// Whether `uri` is `whole`, or names something inside it.
bool is_part_of(std::string_view uri, std::string_view whole);

/// The length of the literal parts: the more, the more specific.
std::size_t literal_length(std::string_view pattern);

} // namespace fleetgate::uri_template
