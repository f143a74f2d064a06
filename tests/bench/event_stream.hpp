#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace fleetgate::bench {

/// Finds the data lines of server-sent events. Each MCP message is one such line.
class event_stream {
public:
  /// The text that has come, for the reader to append to.
  std::string& text() { return text_; }

  /// The next line of data that is whole and not empty. It lasts until the next call.
  std::optional<std::string_view> next_data();

private:
  std::string text_;
  std::size_t line_start_ = 0;
  /// A long line comes in many parts, and is searched only once.
  std::size_t searched_ = 0;
};

} // namespace fleetgate::bench
