#pragma once

#include "messages/bytes.hpp"

#include <string_view>

namespace fleetgate::dashboard {

struct file {
  std::string_view content_type;
  bytes content;
  /// Changes with the content, and has its quotes.
  std::string tag;
};

/// Null if the dashboard has none at this path.
const file* find_file(std::string_view path);

} // namespace fleetgate::dashboard
