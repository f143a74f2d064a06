#include "messages/wire/json_reader.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include <simde/x86/sse2.h>

namespace fleetgate::raw {
namespace {

constexpr std::ptrdiff_t block_bytes = 32;

/// A bit for each quote, backslash and control character among 16 bytes.
std::uint32_t special_characters_at(const char* position) {
  const auto characters = simde_mm_loadu_si128(position);
  const auto equal = [&](simde__m128i some, char wanted) {
    return simde_mm_cmpeq_epi8(some, simde_mm_set1_epi8(wanted));
  };
  const auto above_controls = simde_mm_subs_epu8(characters, simde_mm_set1_epi8(' ' - 1));
  return static_cast<std::uint32_t>(simde_mm_movemask_epi8(
      equal(characters, '"') | equal(characters, '\\') | equal(above_controls, 0)));
}

/// The same for a block, or for what is left of the text. Payloads are mostly strings.
std::uint32_t special_characters(const char* position, const char* end) {
  if (end - position >= block_bytes) [[likely]]
    return special_characters_at(position) | (special_characters_at(position + 16) << 16U);
  std::array<char, block_bytes> padded{};
  std::copy(position, end, padded.begin());
  return (special_characters_at(padded.data()) | (special_characters_at(&padded[16]) << 16U)) &
         ((1U << static_cast<unsigned>(end - position)) - 1);
}

constexpr auto is_short_escape = [] {
  std::array<bool, 256> table{};
  for (const char letter : std::string_view{R"("\/bfnrt)"})
    table[static_cast<unsigned char>(letter)] = true;
  return table;
}();

/// Of the escape at `position`, or 0 if none is there.
std::ptrdiff_t escape_length(const char* position, const char* end) {
  if (end - position < 2 || *position != '\\')
    return 0;
  if (is_short_escape[static_cast<unsigned char>(position[1])])
    return 2;
  const auto is_hex = [](unsigned char digit) {
    return digit - unsigned{'0'} < 10 || (digit | 0x20U) - 'a' < 6;
  };
  return end - position >= 6 && position[1] == 'u' &&
                 std::all_of(position + 2, position + 6, is_hex)
             ? 6
             : 0;
}

} // namespace

std::string_view reader::value() {
  switch (peek()) {
  case '"':
    return string();
  case '{':
    return object([this](std::string_view) { value(); });
  case '[':
    return array([this] { value(); });
  case 't':
    return word("true");
  case 'f':
    return word("false");
  case 'n':
    return word("null");
  default:
    return number();
  }
}

bool reader::finish() {
  skip_whitespace();
  if (position_ != end_)
    fail(syntax_fault::malformed);
  return fault_ == syntax_fault::none;
}

char reader::skip_whitespace() {
  for (; position_ != end_; ++position_) {
    if (*position_ == '\n' || *position_ == '\r')
      saw_line_break_ = true;
    else if (*position_ != ' ' && *position_ != '\t')
      return *position_;
  }
  return '\0';
}

std::string_view reader::string() {
  if (!expect('"'))
    return {};
  const char* const start = position_ - 1;
  for (const char* block = position_; block != end_;) {
    const char* unread = block;
    for (auto hits = special_characters(block, end_); hits != 0; hits &= hits - 1) {
      const char* const hit = block + std::countr_zero(hits);
      if (hit < unread)
        continue;
      if (*hit == '"')
        return {start, position_ = hit + 1};
      unread = hit + escape_length(hit, end_);
      if (unread == hit) {
        position_ = hit;
        return fail(syntax_fault::malformed);
      }
    }
    block = std::max(unread, block + std::min(block_bytes, end_ - block));
  }
  position_ = end_;
  return fail(syntax_fault::malformed);
}

std::string_view reader::number() {
  const char* const start = position_;
  skip_one_of("-");
  if (!skip_one_of("0") && !skip_digits())
    return fail(syntax_fault::malformed);
  if (skip_one_of(".") && !skip_digits())
    return fail(syntax_fault::malformed);
  if (skip_one_of("eE")) {
    skip_one_of("+-");
    if (!skip_digits())
      return fail(syntax_fault::malformed);
  }
  return {start, position_};
}

bool reader::skip_digits() {
  const char* const start = position_;
  while (position_ != end_ && *position_ >= '0' && *position_ <= '9')
    ++position_;
  return position_ != start;
}

bool reader::skip_one_of(std::string_view characters) {
  if (position_ == end_ || std::ranges::find(characters, *position_) == characters.end())
    return false;
  ++position_;
  return true;
}

std::string_view reader::word(std::string_view expected) {
  if (!std::string_view{position_, end_}.starts_with(expected))
    return fail(syntax_fault::malformed);
  position_ += expected.size();
  return {position_ - expected.size(), position_};
}

std::string_view reader::fail(syntax_fault fault) {
  if (fault_ == syntax_fault::none) {
    fault_ = fault;
    fault_offset_ = static_cast<std::size_t>(position_ - begin_);
  }
  // With nothing left to read, every open container ends at its next step.
  position_ = end_;
  return {};
}

} // namespace fleetgate::raw
