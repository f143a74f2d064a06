#pragma once

#include <boost/describe.hpp>

#include <string>

namespace fleetgate {

struct otlp_settings {
  /// Empty for no spans.
  std::string endpoint;
  std::string headers_file;
  /// The share of requests with no parent that get a span.
  double sample = 1;
};
BOOST_DESCRIBE_STRUCT(otlp_settings, (), (endpoint, headers_file, sample))

} // namespace fleetgate
