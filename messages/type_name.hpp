#pragma once

#include <boost/core/demangle.hpp>

#include <string>
#include <typeinfo>

namespace fleetgate {

/// "start_call" for `fleetgate::start_call`: how traces and inspection name a message or an actor.
inline std::string type_name(const std::type_info& type) {
  auto name = boost::core::demangle(type.name());
  name.erase(std::min(name.find('<'), name.size()));
  return name.substr(name.rfind(':') + 1);
}

} // namespace fleetgate
