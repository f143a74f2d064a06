#include "actors/session/near_names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

namespace fleetgate {
namespace {

constexpr std::size_t longest_name = 160;
constexpr std::size_t most_slips = 2;
constexpr std::size_t far = most_slips + 1;

char folded(char character) {
  if (character >= 'A' && character <= 'Z')
    return static_cast<char>(character - 'A' + 'a');
  return character == '-' || character == '.' || character == '/' ? '_' : character;
}

/// The edit distance, or `far` if it is more than `allowed`. Most names differ at once, so this
/// costs a few steps for each.
std::size_t slips_between(std::string_view one, std::string_view other, std::size_t allowed) {
  if (one.size() > other.size() + allowed || other.size() > one.size() + allowed)
    return far;
  const auto [left, right] = std::ranges::mismatch(one, other, {}, folded, folded);
  one = {left, one.end()};
  other = {right, other.end()};
  if (one.empty() || other.empty())
    return one.size() + other.size();
  if (allowed == 0)
    return far;
  return std::min({far - 1, slips_between(one.substr(1), other.substr(1), allowed - 1),
                   slips_between(one.substr(1), other, allowed - 1),
                   slips_between(one, other.substr(1), allowed - 1)}) +
         1;
}

/// What follows a prefix, the client's own or a wrong one.
std::string_view last_part(std::string_view name) {
  if (const auto end = name.rfind("__"); end != std::string_view::npos)
    return name.substr(end + 2);
  return name.substr(name.find_last_of("./:") + 1);
}

} // namespace

std::string suggest_tools(const catalog_view& view, std::string_view name) {
  constexpr std::size_t most_suggested = 3;
  // A short name is two slips away from many.
  constexpr std::size_t bytes_a_slip = 5;
  if (name.size() > longest_name)
    return {};
  const auto bare = last_part(name);
  std::vector<std::pair<std::size_t, std::string_view>> near;
  for (const auto& tool : view.tools) {
    const auto whole = name.ends_with(tool.name) ? 0 : slips_between(name, tool.name, most_slips);
    const auto part =
        slips_between(bare, tool.key, std::min(most_slips, bare.size() / bytes_a_slip));
    if ((whole < far || part < far) && !tool.is_for_apps_alone)
      near.emplace_back(std::min(whole, part + far), tool.name);
  }
  const auto kept = std::min(near.size(), most_suggested);
  std::ranges::partial_sort(near, near.begin() + static_cast<std::ptrdiff_t>(kept));
  near.resize(kept);
  return near.empty()
             ? ""
             : fmt::format("; did you mean {}?", fmt::join(std::views::values(near), " or "));
}

} // namespace fleetgate
