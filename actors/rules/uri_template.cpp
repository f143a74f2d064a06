#include "actors/rules/uri_template.hpp"

#include <numeric>
#include <vector>

namespace fleetgate::uri_template {
namespace {

/// The text before, between and after the expressions.
std::vector<std::string_view> literals(std::string_view pattern) {
  std::vector<std::string_view> parts;
  while (true) {
    const auto open = pattern.find('{');
    const auto close = pattern.find('}', open);
    if (close == std::string_view::npos)
      break;
    parts.push_back(pattern.substr(0, open));
    pattern.remove_prefix(close + 1);
  }
  parts.push_back(pattern);
  return parts;
}

} // namespace

bool matches(std::string_view pattern, std::string_view uri) {
  const auto parts = literals(pattern);
  if (parts.size() == 1)
    return uri == pattern;
  if (!uri.starts_with(parts.front()))
    return false;
  uri.remove_prefix(parts.front().size());
  for (std::size_t index = 1; index + 1 < parts.size(); ++index) {
    const auto found = uri.find(parts[index]);
    if (found == std::string_view::npos)
      return false;
    uri.remove_prefix(found + parts[index].size());
  }
  return uri.ends_with(parts.back());
}

bool is_part_of(std::string_view uri, std::string_view whole) {
  return uri.starts_with(whole) && (uri.size() == whole.size() || whole.ends_with('/') ||
                                    uri.find_first_of("/?#", whole.size()) == whole.size());
}

std::size_t literal_length(std::string_view pattern) {
  const auto parts = literals(pattern);
  return std::transform_reduce(parts.begin(), parts.end(), std::size_t{0}, std::plus{},
                               [](std::string_view part) { return part.size(); });
}

} // namespace fleetgate::uri_template
