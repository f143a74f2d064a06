#pragma once

#include "messages/time.hpp"

#include <chrono>
#include <optional>
#include <string>

namespace fleetgate {

/// For what is stored or shown. Actors have only their loop's steady time.
using wall_time = std::chrono::sys_time<milliseconds>;

inline wall_time wall_now() {
  return std::chrono::floor<milliseconds>(std::chrono::system_clock::now());
}

/// Reads RFC 3339.
std::optional<wall_time> from_timestamp(const std::string& text);

} // namespace fleetgate
