#include "messages/user_secrets.hpp"

#include "messages/text.hpp"

#include <algorithm>

namespace fleetgate::user_secrets {
namespace {

constexpr std::string_view opening = "${user:";

/// Puts what `value_of` gives in the place of each reference. What it gives is not searched again.
std::string replace(std::string_view text, std::invocable<std::string> auto&& value_of) {
  std::string replaced;
  for (auto at = text.find(opening); at != std::string_view::npos; at = text.find(opening)) {
    const auto end = text.find('}', at);
    if (end == std::string_view::npos)
      break;
    replaced += text.substr(0, at);
    at += opening.size();
    replaced += value_of(std::string{text.substr(at, end - at)});
    text.remove_prefix(end + 1);
  }
  return replaced.append(text);
}

auto& places_in(auto& how) {
  auto* const process = std::get_if<process_launch>(&how);
  return process != nullptr ? process->environment : std::get<remote_launch>(how).headers;
}

bool has_misplaced_reference(const launch& how) {
  const auto has_one = [](const std::string& text) {
    return text.find(opening) != std::string::npos;
  };
  const auto* const process = std::get_if<process_launch>(&how);
  if (process == nullptr) {
    const auto& remote = std::get<remote_launch>(how);
    return has_one(remote.url.reveal()) || has_one(remote.oauth.client_id) ||
           has_one(remote.oauth.client_secret.value_or(secret{}).reveal());
  }
  return has_one(process->command) || has_one(process->directory) ||
         std::ranges::any_of(process->arguments, has_one, &secret::reveal);
}

} // namespace

std::set<std::string> names_in(const launch& how) {
  std::set<std::string> names;
  for (const auto& [place, text] : places_in(how))
    replace(text.reveal(), [&](std::string name) { return *names.insert(std::move(name)).first; });
  return names;
}

launch fill(launch how, const secret_map& values) {
  for (auto& [place, text] : places_in(how))
    text = secret{replace(text.reveal(), [&](const std::string& name) {
      const auto found = values.find(name);
      return found != values.end() ? found->second.reveal() : "";
    })};
  return how;
}

std::optional<std::string> check(const server_entry& entry) {
  if (has_misplaced_reference(entry.how))
    return R"(${user:NAME} can stand only in "env" and "headers")";
  const auto names = names_in(entry.how);
  const auto is_name = [](const std::string& name) {
    return !name.empty() && name.size() <= limits::plain_name_length &&
           std::ranges::all_of(name, is_name_character);
  };
  if (!std::ranges::all_of(names, is_name))
    return R"(the NAME of ${user:NAME} takes letters, digits, "_" and "-")";
  if (!names.empty() && entry.settings.isolation == isolation_mode::shared)
    return R"(a "shared" server cannot have a secret of each user; change its "isolation")";
  if (const auto* const remote = std::get_if<remote_launch>(&entry.how);
      !names.empty() && remote != nullptr && remote->oauth != oauth_settings{})
    return R"(it has both "oauth" and ${user:NAME}; keep one)";
  return std::nullopt;
}

} // namespace fleetgate::user_secrets
