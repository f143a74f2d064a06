#pragma once

#include "messages/limits.hpp"
#include "messages/wire/raw_json.hpp"

#include <concepts>
#include <cstdint>
#include <string_view>

namespace fleetgate::raw {

enum class syntax_fault : std::uint8_t { none, malformed, too_deep };

/// Checks JSON against RFC 8259 and hands out its values as the spans they were written in. It
/// interprets nothing, so numbers of any size and lone surrogates pass. UTF-8 is checked apart.
///
/// Each method reads one value and returns its span. After a fault all of them return nothing.
class reader {
public:
  explicit reader(std::string_view text)
    : begin_(text.data()), position_(begin_), end_(begin_ + text.size()) {}

  std::string_view value();

  /// Calls `read_member` with each key, quotes included. It must read exactly one value.
  std::string_view object(std::invocable<std::string_view> auto&& read_member) {
    return container('{', '}', [&] {
      const auto key = string();
      saw_uri_ = saw_uri_ || says(key, "uri");
      if (!key.empty() && expect(':'))
        read_member(key);
    });
  }

  /// Calls `read_element` before each element. It must read exactly one value.
  std::string_view array(std::invocable auto&& read_element) {
    return container('[', ']', read_element);
  }

  /// The first character of the next value, or NUL at the end.
  char peek() {
    if (position_ != end_ && *position_ > ' ')
      return *position_;
    return skip_whitespace();
  }

  /// Whether all the text was read, without a fault.
  bool finish();

  [[nodiscard]] syntax_fault fault() const { return fault_; }
  [[nodiscard]] std::size_t fault_offset() const { return fault_offset_; }
  /// Whether there was a CR or LF between tokens, which is the only place that JSON allows one.
  [[nodiscard]] bool saw_line_break() const { return saw_line_break_; }

  /// Whether any object had a member "uri".
  [[nodiscard]] bool saw_uri() const { return saw_uri_; }

private:
  std::string_view container(char open, char close, std::invocable auto&& read_item) {
    if (!expect(open))
      return {};
    const char* const start = position_ - 1;
    if (++depth_ > limits::json_depth)
      return fail(syntax_fault::too_deep);
    if (!accept(close)) {
      read_item();
      while (accept(','))
        read_item();
      if (!expect(close))
        return {};
    }
    --depth_;
    return {start, position_};
  }

  bool accept(char wanted) {
    if (peek() != wanted)
      return false;
    ++position_;
    return true;
  }

  bool expect(char wanted) {
    if (accept(wanted))
      return true;
    fail(syntax_fault::malformed);
    return false;
  }

  char skip_whitespace();
  std::string_view string();

  std::string_view number();
  bool skip_digits();
  bool skip_one_of(std::string_view characters);
  std::string_view word(std::string_view expected);
  std::string_view fail(syntax_fault fault);

  const char* begin_;
  const char* position_;
  const char* end_;
  std::size_t depth_ = 0;
  std::size_t fault_offset_ = 0;
  syntax_fault fault_ = syntax_fault::none;
  bool saw_line_break_ = false;
  bool saw_uri_ = false;
};

} // namespace fleetgate::raw
