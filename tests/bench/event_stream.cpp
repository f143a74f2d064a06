#include "tests/bench/event_stream.hpp"

#include <algorithm>

namespace fleetgate::bench {

std::optional<std::string_view> event_stream::next_data() {
  constexpr std::string_view field = "data:";
  for (auto end = text_.find('\n', searched_); end != std::string::npos;
       end = text_.find('\n', searched_)) {
    auto line = std::string_view{text_}.substr(line_start_, end - line_start_);
    line_start_ = searched_ = end + 1;
    if (!line.starts_with(field))
      continue;
    line.remove_prefix(std::min(line.find_first_not_of(" \r", field.size()), line.size()));
    if (line.ends_with('\r'))
      line.remove_suffix(1);
    if (!line.empty())
      return line;
  }
  text_.erase(0, line_start_);
  line_start_ = 0;
  searched_ = text_.size();
  return std::nullopt;
}

} // namespace fleetgate::bench
