#pragma once

#include <map>
#include <string>
#include <string_view>

namespace fleetgate::http {

/// The fields of a query, or of a body in `application/x-www-form-urlencoded`.
using form = std::map<std::string, std::string, std::less<>>;

std::string encode_field(std::string_view text);

/// Fields that are empty are left out.
std::string write_form(const form& fields);

/// Fields that are malformed are left out. Of several with one name, the first counts.
form read_form(std::string_view text);

} // namespace fleetgate::http
