#pragma once

#include <string>

namespace fleetgate {

struct otlp_settings {
  /// Empty for no spans.
  std::string endpoint;
  std::string headers_file;
  /// The share of requests with no parent that get a span.
  double sample = 1;
};

} // namespace fleetgate
