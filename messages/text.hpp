#pragma once

#include "messages/time.hpp"

#include <charconv>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace fleetgate {

/// Whether every client accepts this character in a tool's name.
constexpr bool is_name_character(char character) {
  return (character >= 'a' && character <= 'z') || (character >= 'A' && character <= 'Z') ||
         (character >= '0' && character <= '9') || character == '_' || character == '-';
}

/// Whether HTTP allows this as the name of a header.
bool is_header_name(std::string_view text);

/// Whether OAuth allows this as one scope.
bool is_scope(std::string_view text);

bool is_utf8(std::string_view text);

/// Makes a peer's text safe for a log, a terminal or JSON: valid UTF-8 on one line, with no
/// control characters but tabs, and cut short with "..." after `max_bytes`.
std::string printable(std::string_view text, std::size_t max_bytes = std::string_view::npos);

/// `text`, cut short with "..." after `max_bytes` and between two characters.
std::string shortened(std::string_view text, std::size_t max_bytes);

/// `text` as one word of a command that a message suggests, quoted if it needs to be.
std::string shell_word(std::string_view text);

/// Compares as HTTP does, ignoring the case of ASCII letters.
bool equals_ignoring_case(std::string_view left, std::string_view right);

/// Whether `path` is `directory` or lies below it. Both are absolute and normal.
bool is_within(std::string_view path, std::string_view directory);

/// "90s", "15m", "12h" or "30d", of up to 100 years. A bare number is seconds.
std::optional<seconds> to_duration(std::string_view text);

/// The number that is all of `text`.
template <class Number>
std::optional<Number> to_number(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc{} && end == text.end() ? std::optional{number} : std::nullopt;
}

} // namespace fleetgate
