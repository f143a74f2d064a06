#include "adapters/config/parsers.hpp"
#include "messages/limits.hpp"

#include <boost/json/basic_parser_impl.hpp>
#include <boost/json/value_stack.hpp>

#include <algorithm>
#include <cstdint>
#include <set>
#include <utility>

namespace fleetgate::config {
namespace {

namespace json = boost::json;

/// Builds a value as Boost.JSON's own handler does, but that one drops a repeated key unseen and
/// forgets how a number was spelt.
class document_builder {
public:
  static constexpr std::size_t max_object_size = json::object::max_size();
  static constexpr std::size_t max_array_size = json::array::max_size();
  static constexpr std::size_t max_key_size = json::string::max_size();
  static constexpr std::size_t max_string_size = json::string::max_size();

  document_builder() { values_.reset(); }

  document release() { return {.root = values_.release(), .repeated = std::move(repeated_)}; }

  // NOLINTBEGIN(readability-named-parameter): the parser fixes these signatures.
  using error = json::error_code;
  static bool on_document_begin(error&) { return true; }
  static bool on_document_end(error&) { return true; }
  static bool on_array_begin(error&) { return true; }
  static bool on_comment_part(std::string_view, error&) { return true; }
  static bool on_comment(std::string_view, error&) { return true; }
  bool on_key_part(std::string_view part, std::size_t, error&) { return collect(part); }
  bool on_string_part(std::string_view part, std::size_t, error&) { return collect(part); }
  bool on_number_part(std::string_view part, error&) { return collect(part); }
  bool on_string(std::string_view rest, std::size_t, error&) { return push_text(rest); }
  bool on_double(double number, std::string_view rest, error&) { return push_number(number, rest); }
  bool on_uint64(std::uint64_t number, std::string_view rest, error&) {
    return push_number(number, rest);
  }

  bool on_int64(std::int64_t number, std::string_view, error&) {
    parts_.clear();
    values_.push_int64(number);
    return true;
  }

  bool on_bool(bool flag, error&) {
    values_.push_bool(flag);
    return true;
  }

  bool on_null(error&) {
    values_.push_null();
    return true;
  }

  bool on_array_end(std::size_t size, error&) {
    values_.push_array(size);
    return true;
  }

  bool on_object_begin(error&) {
    path_.emplace_back();
    seen_keys_.emplace_back();
    return true;
  }

  bool on_key(std::string_view rest, std::size_t, error&) {
    path_.back() = std::exchange(parts_, {}).append(rest);
    if (!seen_keys_.back().insert(path_.back()).second)
      repeated_.push_back(path_);
    values_.push_key(path_.back());
    return true;
  }

  bool on_object_end(std::size_t size, error&) {
    path_.pop_back();
    seen_keys_.pop_back();
    values_.push_object(size);
    return true;
  }
  // NOLINTEND(readability-named-parameter)

private:
  bool collect(std::string_view part) {
    parts_ += part;
    return true;
  }

  bool push_text(std::string_view rest) {
    values_.push_string(std::exchange(parts_, {}).append(rest));
    return true;
  }

  template <class Number>
  bool push_number(Number number, std::string_view rest) {
    if (path_.empty() || path_.front() != "widgets")
      return push_text(rest);
    parts_.clear();
    if constexpr (std::is_integral_v<Number>)
      values_.push_uint64(number);
    else
      values_.push_double(number);
    return true;
  }

  json::value_stack values_;
  std::string parts_;
  /// For each open object, its latest key and all of its keys.
  key_path path_;
  std::vector<std::set<std::string>> seen_keys_;
  std::vector<key_path> repeated_;
};

std::string explain(const json::error_code& error) {
  if (error == json::error::syntax)
    return "not valid JSON; look here or just before for a missing comma, quote or bracket, or "
           "a backslash that is not doubled";
  if (error == json::error::incomplete)
    return "the JSON ends before a bracket, quote or comment is closed";
  if (error == json::error::extra_data)
    return "text follows the end of the JSON; look for a bracket that closes too early";
  return "not valid JSON: " + error.message();
}

syntax_error error_after(std::string_view read, const json::error_code& error) {
  const auto starts_character = [](unsigned char byte) { return (byte & 0xC0U) != 0x80U; };
  const auto last_line = read.substr(read.rfind('\n') + 1);
  return {.line = 1 + static_cast<std::size_t>(std::ranges::count(read, '\n')),
          .column =
              1 + static_cast<std::size_t>(std::ranges::count_if(last_line, starts_character)),
          .cause = explain(error)};
}

} // namespace

parse_result parse_json(std::string_view text) {
  json::basic_parser<document_builder> parser{json::parse_options{
      .max_depth = limits::json_depth, .allow_comments = true, .allow_trailing_commas = true}};
  json::error_code error;
  const auto read = parser.write_some(false, text.data(), text.size(), error);
  if (!error && read < text.size())
    error = json::error::extra_data;
  if (error)
    return error_after(text.substr(0, read), error);
  return parser.handler().release();
}

} // namespace fleetgate::config
