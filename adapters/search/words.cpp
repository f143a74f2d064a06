#include "adapters/search/words.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>
#include <string>

#include <utf8proc.h>

namespace fleetgate::search {
namespace {

enum class character_kind : std::uint8_t { gap, joiner, lower, upper, digit, unspaced };

const utf8proc_uint8_t* as_octets(std::string_view text) {
  return reinterpret_cast<const utf8proc_uint8_t*>(text.data());
}

/// Composes accents, and turns full-width letters and ligatures into plain ones.
std::string normalised(std::string_view text) {
  // NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): its values are flags.
  constexpr auto options = static_cast<utf8proc_option_t>(UTF8PROC_COMPOSE | UTF8PROC_COMPAT);
  utf8proc_uint8_t* result = nullptr;
  const auto size =
      utf8proc_map(as_octets(text), static_cast<utf8proc_ssize_t>(text.size()), &result, options);
  const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> owner{result, &std::free};
  return size < 0 ? std::string{} : std::string{result, result + size};
}

/// Korean has spaces, but writes its particles onto the words.
bool is_unspaced(std::int32_t code) {
  constexpr auto blocks = std::to_array<std::pair<std::int32_t, std::int32_t>>({
      {0x0E00, 0x109F},  // Thai, Lao, Tibetan, Myanmar
      {0x1780, 0x17FF},  // Khmer
      {0x3040, 0x9FFF},  // Kana, Han
      {0xAC00, 0xD7AF},  // Hangul
      {0x20000, 0x3FFFF} // Rare Han
  });
  return std::ranges::any_of(
      blocks, [&](const auto& block) { return code >= block.first && code <= block.second; });
}

character_kind kind_of(std::int32_t code) {
  const auto category = utf8proc_category(code);
  if (category == UTF8PROC_CATEGORY_ND)
    return character_kind::digit;
  if (category < UTF8PROC_CATEGORY_LU || category > UTF8PROC_CATEGORY_ME)
    return code == '_' || code == '-' ? character_kind::joiner : character_kind::gap;
  if (is_unspaced(code))
    return character_kind::unspaced;
  return category == UTF8PROC_CATEGORY_LU ? character_kind::upper : character_kind::lower;
}

void append_folded(std::string& word, std::int32_t code) {
  constexpr std::int32_t first_accented = 0xC0;
  constexpr std::int32_t last_latin = 0x24F;
  std::array<std::int32_t, 4> parts{utf8proc_tolower(code)};
  if (int unused = 0; code >= first_accented && code <= last_latin)
    utf8proc_decompose_char(parts[0], parts.data(), parts.size(), UTF8PROC_DECOMPOSE, &unused);
  std::array<utf8proc_uint8_t, 4> encoded{};
  word.append(encoded.begin(), encoded.begin() + utf8proc_encode_char(parts[0], encoded.data()));
}

class splitter {
public:
  explicit splitter(const std::function<void(std::string_view, word_kind)>& visit)
    : visit_(visit) {}

  void add(std::int32_t code) {
    using enum character_kind;
    const auto kind = kind_of(code);
    // Two joiners in a row part a server's prefix from its tool's name.
    if (kind == gap || (kind == unspaced) != (last_ == unspaced) ||
        (kind == joiner && last_ == joiner))
      end_name();
    else if (kind == joiner || (kind == upper && (last_ == lower || last_ == digit)))
      end_part(name_.size());
    // The last capital of `HTTPServer` begins the next part. `URLs` is one.
    else if (kind == lower && last_ == upper && code != 's')
      end_part(last_start_);
    last_ = kind;
    last_start_ = name_.size();
    if (kind != gap && kind != joiner)
      append_folded(name_, code);
  }

  void end_name() {
    if (last_ == character_kind::unspaced)
      visit_(name_, word_kind::unspaced);
    else
      end_part(name_.size());
    if (parts_ > 1)
      visit_(name_, word_kind::compound);
    name_.clear();
    part_start_ = parts_ = 0;
  }

private:
  void end_part(std::size_t end) {
    if (end == part_start_)
      return;
    visit_(std::string_view{name_}.substr(part_start_, end - part_start_), word_kind::plain);
    part_start_ = end;
    ++parts_;
  }

  const std::function<void(std::string_view, word_kind)>& visit_;
  std::string name_;
  std::size_t part_start_ = 0;
  std::size_t parts_ = 0;
  character_kind last_ = character_kind::gap;
  std::size_t last_start_ = 0;
};

} // namespace

void for_each_word(std::string_view text,
                   const std::function<void(std::string_view, word_kind)>& visit) {
  const bool is_ascii = std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; });
  const auto plain = is_ascii ? std::string{} : normalised(text);
  splitter words{visit};
  for (auto rest = is_ascii ? text : plain; !rest.empty();
       rest.remove_prefix(first_character_size(rest)))
    words.add(static_cast<std::int32_t>(first_code_point(rest)));
  words.end_name();
}

char32_t first_code_point(std::string_view text) {
  std::int32_t code = 0;
  utf8proc_iterate(as_octets(text), static_cast<utf8proc_ssize_t>(text.size()), &code);
  return static_cast<char32_t>(code);
}

std::size_t first_character_size(std::string_view text) {
  return static_cast<std::size_t>(utf8proc_utf8class[*as_octets(text)]);
}

} // namespace fleetgate::search
