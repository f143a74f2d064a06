#include "messages/profile.hpp"

#include "messages/limits.hpp"
#include "messages/text.hpp"

#include <algorithm>
#include <array>

namespace fleetgate {
namespace {

constexpr auto role_names =
    std::to_array<std::string_view>({"none", "viewer", "operator", "admin"});

} // namespace

std::string_view to_string(control_role role) {
  return role_names.at(static_cast<std::size_t>(role));
}

std::optional<control_role> parse_role(std::string_view name) {
  const auto* const found = std::ranges::find(role_names, name);
  if (found == role_names.end())
    return std::nullopt;
  return static_cast<control_role>(found - role_names.begin());
}

profile_ptr find_profile(const profile_table& profiles, const std::string& name) {
  static const auto built_in =
      std::make_shared<const profile>(profile{std::string{default_profile}});
  if (const auto found = profiles.find(name); found != profiles.end())
    return found->second;
  return name == default_profile ? built_in : nullptr;
}

bool is_plain_name(std::string_view name) {
  return !name.empty() && name.size() <= limits::plain_name_length &&
         std::ranges::all_of(name, [](char character) {
           return is_name_character(character) || character == '.' || character == '@';
         });
}

} // namespace fleetgate
