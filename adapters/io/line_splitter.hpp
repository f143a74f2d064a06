#pragma once

#include "messages/bytes.hpp"

#include <concepts>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace fleetgate {

/// Cuts a stream into lines that end in LF or CRLF.
class line_splitter {
public:
  explicit line_splitter(std::size_t max_line_bytes) : max_line_bytes_(max_line_bytes) {}

  /// Calls `on_line` with each line that is not empty. A line that passes the limit is reported at
  /// once, as nothing, and the rest of it is dropped.
  void feed(std::string_view data, std::invocable<std::optional<std::string>> auto&& on_line) {
    while (!data.empty()) {
      const auto end = data.find('\n');
      const auto piece = data.substr(0, end);
      if (!dropping_ && line_.size() + piece.size() > max_line_bytes_) {
        dropping_ = true;
        std::string{}.swap(line_);
        on_line(std::nullopt);
      }
      if (!dropping_)
        append_arriving(line_, piece, max_line_bytes_);
      if (end == std::string_view::npos)
        return;
      data.remove_prefix(end + 1);
      dropping_ = false;
      if (line_.ends_with('\r'))
        line_.pop_back();
      if (!line_.empty())
        on_line(std::exchange(line_, {}));
    }
  }

private:
  std::size_t max_line_bytes_;
  std::string line_;
  bool dropping_ = false;
};

} // namespace fleetgate
