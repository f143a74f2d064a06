#pragma once

#include "messages/limits.hpp"

#include <boost/describe.hpp>

#include <string>
#include <vector>

namespace fleetgate {

/// A card of the dashboard. docs/dashboard.md has the meanings.
struct widget {
  std::string name;
  std::string title;
  std::string server;
  std::string tool;
  /// A JSON object.
  std::string arguments = "{}";
  std::vector<std::string> fields;
  milliseconds interval = limits::widget_interval;
  bool is_allowed = false;
  /// The file that declares it, or empty if it was added by hand.
  std::string source;

  bool operator==(const widget&) const = default;
};
BOOST_DESCRIBE_STRUCT(widget, (),
                      (name, title, server, tool, arguments, fields, interval, is_allowed, source))

} // namespace fleetgate
