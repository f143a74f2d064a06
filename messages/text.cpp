#include "messages/text.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <boost/locale/encoding_utf.hpp>
#include <simdjson.h>

#include <algorithm>

#include <strings.h>

namespace fleetgate {

bool is_header_name(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](char character) {
    return is_name_character(character) ||
           std::string_view{"!#$%&'*+.^`|~"}.find(character) != std::string_view::npos;
  });
}

bool is_scope(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](char character) {
    return character > ' ' && character <= '~' && character != '"' && character != '\\';
  });
}

bool is_utf8(std::string_view text) {
  return simdjson::validate_utf8(text);
}

std::string printable(std::string_view text, std::size_t max_bytes) {
  const auto kept = text.substr(0, max_bytes);
  if (kept.size() == text.size() &&
      std::ranges::all_of(text, [](char letter) { return letter >= ' ' && letter <= '~'; }))
    return std::string{text};
  auto code_points = boost::locale::conv::utf_to_utf<char32_t>(kept.begin(), kept.end());
  const auto is_control = [](char32_t code) {
    // The last two kinds turn the direction of all that follows on the line.
    return (code < U' ' && code != U'\t') || (code >= U'\x7f' && code <= U'\x9f') ||
           (code >= U'\x202a' && code <= U'\x202e') || (code >= U'\x2066' && code <= U'\x2069');
  };
  std::ranges::replace_if(code_points, is_control, U' ');
  return boost::locale::conv::utf_to_utf<char>(code_points) +
         (kept.size() < text.size() ? "..." : "");
}

std::string shortened(std::string_view text, std::size_t max_bytes) {
  const auto kept = text.substr(0, max_bytes);
  return boost::locale::conv::utf_to_utf<char>(kept.begin(), kept.end()) +
         (kept.size() < text.size() ? "..." : "");
}

std::string shell_word(std::string_view text) {
  const auto is_plain = [](char character) {
    return is_name_character(character) || character == '.' || character == '/' || character == '@';
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain))
    return std::string{text};
  return "'" + boost::replace_all_copy(std::string{text}, "'", R"('\'')") + "'";
}

bool equals_ignoring_case(std::string_view left, std::string_view right) {
  return left.size() == right.size() &&
         (left.empty() || strncasecmp(left.begin(), right.begin(), left.size()) == 0);
}

bool is_within(std::string_view path, std::string_view directory) {
  return path.starts_with(directory) && (path.size() == directory.size() ||
                                         directory.ends_with('/') || path[directory.size()] == '/');
}

std::optional<seconds> to_duration(std::string_view text) {
  using namespace std::chrono;
  seconds unit{1};
  for (const auto& [letter, length] :
       {std::pair{'s', unit}, {'m', minutes{1}}, {'h', hours{1}}, {'d', days{1}}}) {
    if (text.ends_with(letter)) {
      unit = length;
      text.remove_suffix(1);
      break;
    }
  }
  const auto length = unit * std::int64_t{to_number<std::uint32_t>(text).value_or(0)};
  return length > seconds{} && length <= years{100} ? std::optional{length} : std::nullopt;
}

} // namespace fleetgate
