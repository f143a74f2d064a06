#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace fleetgate::bench {

/// Large payloads repeat this line. Like a real file, it has escapes and more than ASCII.
constexpr std::string_view filler_line = "\tA line of a file that some tool has read, with "
                                         "\"quotes\", a word like naïve, and 0123456789 "
                                         "in it.\n";
constexpr std::string_view filler_line_in_json =
    R"(\tA line of a file that some tool has read, with \"quotes\", a word like naïve, and )"
    R"(0123456789 in it.\n)";
static_assert(filler_line.size() == 100);

/// Appends the inside of a JSON string that stands for `bytes` of filler, in whole lines.
inline void append_filler(std::size_t bytes, std::string& json) {
  const auto lines = bytes / filler_line.size();
  json.reserve(json.size() + ((lines + 10) * filler_line_in_json.size()));
  for (std::size_t line = 0; line < lines; ++line)
    json += filler_line_in_json;
}

/// Whether `text` is what `append_filler` wrote for `bytes`.
inline bool is_filler(std::string_view text, std::size_t bytes) {
  if (text.size() != bytes - (bytes % filler_line.size()))
    return false;
  while (text.starts_with(filler_line))
    text.remove_prefix(filler_line.size());
  return text.empty();
}

} // namespace fleetgate::bench
