#pragma once

#include <boost/json/parse.hpp>

#include <string_view>

namespace fleetgate {

/// Parses JSON in which the node's own values travel. Paths and variables are bytes, and need not
/// be UTF-8. Malformed text gives null.
inline boost::json::value parse_own_json(std::string_view text) {
  boost::json::parse_options options;
  options.allow_invalid_utf8 = true;
  boost::json::error_code gives_null;
  return boost::json::parse(text, gives_null, {}, options);
}

/// The string that an object has under this name. Empty for anything else.
inline std::string string_member(const boost::json::value& object, std::string_view name) {
  const auto* const member = object.is_object() ? object.get_object().if_contains(name) : nullptr;
  return member != nullptr && member->is_string() ? std::string{member->get_string()} : "";
}

} // namespace fleetgate
