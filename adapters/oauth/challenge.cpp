#include "adapters/oauth/challenge.hpp"

#include "messages/text.hpp"

#include <boost/algorithm/string.hpp>

#include <algorithm>
#include <map>

namespace fleetgate::oauth {
namespace {

void skip(std::string_view& text, std::string_view characters) {
  text.remove_prefix(std::min(text.find_first_not_of(characters), text.size()));
}

std::string take_until(std::string_view& text, std::string_view ends) {
  std::string word{text.substr(0, text.find_first_of(ends))};
  text.remove_prefix(word.size());
  return word;
}

std::string take_value(std::string_view& text) {
  if (!text.starts_with('"'))
    return take_until(text, " \t,");
  std::string value;
  for (text.remove_prefix(1); !text.empty() && text.front() != '"'; text.remove_prefix(1)) {
    if (text.front() == '\\' && text.size() > 1)
      text.remove_prefix(1);
    value += text.front();
  }
  text.remove_prefix(text.empty() ? 0 : 1);
  return value;
}

} // namespace

// As RFC 9110 has it: a word with no "=" after it begins the next challenge.
challenge read_challenge(std::string_view header) {
  std::map<std::string, std::string> parameters;
  bool is_bearer = false;
  for (skip(header, " \t,"); !header.empty(); skip(header, " \t,")) {
    const auto word = boost::to_lower_copy(take_until(header, " \t,="), std::locale::classic());
    skip(header, " \t");
    if (!header.starts_with('=')) {
      is_bearer = word == "bearer";
      continue;
    }
    skip(header, "= \t");
    if (auto value = take_value(header); is_bearer)
      parameters.emplace(word, std::move(value));
  }
  challenge read{parameters["resource_metadata"], {}, parameters["error"] == "insufficient_scope"};
  boost::split(read.scopes, parameters["scope"], boost::is_any_of(" "));
  std::erase_if(read.scopes, [](const std::string& scope) { return !is_scope(scope); });
  return read;
}

} // namespace fleetgate::oauth
