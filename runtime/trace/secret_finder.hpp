#pragma once

#include "runtime/trace/aliases.hpp"

#include <bitset>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>

namespace fleetgate::trace {

/// Finds any of a whole fleet's secrets in a text, in one pass.
class secret_finder {
public:
  /// It must have at least two bytes.
  void add(const std::string& value) {
    starts_.set(start_of(value));
    by_start_[start_of(value)].insert(value);
  }

  /// Puts each one's alias in its place. Returns whether there was any.
  bool replace_in(std::string& text, const aliases& names) const {
    std::string replaced;
    std::size_t done = 0;
    for (std::size_t at = 0; at + 1 < text.size(); ++at) {
      const auto rest = std::string_view{text}.substr(at);
      if (!starts_[start_of(rest)])
        continue;
      for (const auto& value : by_start_.at(start_of(rest))) {
        if (rest.starts_with(value)) {
          replaced.append(text, done, at - done).append(names.of(value));
          done = at + value.size();
          at = done - 1;
          break;
        }
      }
    }
    if (done > 0)
      text = replaced.append(text, done);
    return done > 0;
  }

private:
  static std::size_t start_of(std::string_view text) {
    return (std::size_t{static_cast<std::uint8_t>(text[0])} << 8U) |
           static_cast<std::uint8_t>(text[1]);
  }

  std::bitset<std::size_t{1} << 16U> starts_;
  /// Descending, so that a secret comes before those that are its beginning.
  std::map<std::size_t, std::set<std::string, std::greater<>>> by_start_;
};

} // namespace fleetgate::trace
