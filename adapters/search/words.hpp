#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

namespace fleetgate::search {

enum class word_kind : std::uint8_t {
  /// A word, or one part of a name such as `createIssue` or `create_issue`.
  plain,
  /// All the parts of such a name, joined.
  compound,
  /// A run of a script that has no spaces between its words.
  unspaced,
};

/// Splits UTF-8 text in any script. Words come in lower case, and Latin ones without accents.
void for_each_word(std::string_view text,
                   const std::function<void(std::string_view, word_kind)>& visit);

/// The first code point of `text`, which must be valid UTF-8.
char32_t first_code_point(std::string_view text);

/// Its bytes.
std::size_t first_character_size(std::string_view text);

} // namespace fleetgate::search
