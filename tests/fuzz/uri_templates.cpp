#include "actors/rules/uri_template.hpp"
#include "tests/fuzz/targets.hpp"

#include <optional>
#include <string>
#include <vector>

namespace fleetgate::fuzz {
namespace {

/// A character for each literal one, and nothing for each expression.
using symbols = std::vector<std::optional<char>>;

symbols symbols_of(std::string_view pattern) {
  symbols found;
  for (std::size_t next = 0; next < pattern.size(); ++next) {
    const auto close = pattern[next] == '{' ? pattern.find('}', next) : std::string_view::npos;
    found.push_back(close == std::string_view::npos ? std::optional{pattern[next]} : std::nullopt);
    next = close == std::string_view::npos ? next : close;
  }
  return found;
}

/// Follows every way of matching at once, where the gateway takes the first that it finds.
bool matches_in_any_way(const symbols& pattern, std::string_view uri) {
  std::vector<bool> reached(uri.size() + 1);
  reached[0] = true;
  for (const auto& symbol : pattern) {
    std::vector<bool> next(reached.size());
    next[0] = !symbol && reached[0];
    for (std::size_t end = 1; end < next.size(); ++end)
      next[end] =
          symbol ? reached[end - 1] && symbol == uri[end - 1] : reached[end] || next[end - 1];
    reached = std::move(next);
  }
  return reached.back();
}

std::string expanded(const symbols& pattern, std::string_view value) {
  std::string uri;
  for (const auto& symbol : pattern)
    uri += symbol ? std::string_view{&*symbol, 1} : value;
  return uri;
}

} // namespace

/// The first line is a template, and the rest a URI.
void uri_templates(std::string_view input) {
  const auto pattern = take_line(input);
  const auto parts = symbols_of(pattern);
  expect(uri_template::matches(pattern, input) == matches_in_any_way(parts, input),
         "a URI matches just if some values of the expressions give it");
  expect(uri_template::matches(pattern, expanded(parts, input)),
         "a template matches its own expansion");
  expect(uri_template::literal_length(pattern) == expanded(parts, "").size(),
         "the literal length is that of the shortest match");
  expect(uri_template::is_part_of(std::string{pattern} + "/" + std::string{input}, pattern),
         "what lies below a URI is part of it");
  expect(pattern.ends_with('/') ||
             !uri_template::is_part_of(std::string{pattern} + "x" + std::string{input}, pattern),
         "a longer name is no part of a shorter one");
}

} // namespace fleetgate::fuzz
