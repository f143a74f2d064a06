#include "actors/supervisor/access_edits.hpp"

#include "messages/text.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace fleetgate::access_edits {
namespace {

/// As with a server, only the file that declared a profile may change it.
import_outcome admit(profile_table& profiles, profile wanted, const std::string& source) {
  wanted.source = source;
  auto& held = profiles[wanted.name];
  if (held && held->source != source)
    return {
        wanted.name, import_action::refused,
        failure{failure_code::name_taken,
                fmt::format("{} declares it; change it there, or rename this one", held->source)}};
  if (held && *held == wanted)
    return {wanted.name, import_action::unchanged};
  import_outcome outcome{wanted.name, held ? import_action::updated : import_action::added};
  held = std::make_shared<const profile>(std::move(wanted));
  return outcome;
}

/// Without its declaration `default` allows everything, also to callers under `--anonymous`.
std::optional<failure> harm_in_removing(const profile& declared) {
  if (declared.name != default_profile ||
      declared == profile{.name = declared.name, .source = declared.source})
    return std::nullopt;
  return failure{
      failure_code::invalid_input,
      "without it, its callers could use every server; declare it as {} if you mean that"};
}

} // namespace

std::vector<import_outcome> import_profiles(snapshot& draft, const import_servers& order) {
  std::vector<import_outcome> outcomes;
  if (order.prune) {
    for (const auto& [name, held] : profile_table{draft.profiles}) {
      if (held->source != order.source ||
          std::ranges::count(order.profiles, name, &profile::name) > 0)
        continue;
      const auto harm = harm_in_removing(*held);
      outcomes.push_back({name, harm ? import_action::refused : import_action::removed, harm});
      if (!harm)
        draft.profiles.erase(name);
    }
  }
  for (const auto& wanted : order.profiles)
    outcomes.push_back(admit(draft.profiles, wanted, order.source));
  return outcomes;
}

std::optional<failure> add_token(snapshot& draft, const token_record& token) {
  if (!is_plain_name(token.name))
    return failure{failure_code::invalid_input,
                   fmt::format("a token's name takes 1 to {} letters, digits and _ - . @",
                               limits::plain_name_length)};
  if (!find_profile(draft.profiles, token.profile))
    return failure{failure_code::not_found,
                   fmt::format(R"(there is no profile "{}"; see: fleetgate profiles)",
                               printable(token.profile, 100))};
  if (token.name == owner_principal || token.name == anonymous_principal)
    return failure{failure_code::name_taken, fmt::format("the name {} is reserved", token.name)};
  if (!draft.tokens.emplace(token.name, token).second)
    return failure{failure_code::name_taken,
                   fmt::format("there is a token called {0}; to replace it, first run: fleetgate "
                               "token revoke {0}",
                               token.name)};
  return std::nullopt;
}

std::optional<failure> remove_token(snapshot& draft, const std::string& name) {
  if (draft.tokens.erase(name) == 0)
    return failure{failure_code::not_found,
                   fmt::format("no token is called {}", shell_word(printable(name, 100)))};
  return std::nullopt;
}

/// Approvals of definitions that are no longer listed go, so that a return to one is held too.
control_report approve(snapshot& draft, const std::string& server, const approve_tools& order) {
  if (order.expected_generation && *order.expected_generation != draft.stamp.number)
    return failure{failure_code::catalog_generation_stale,
                   fmt::format("Generation {} is served, not {}; nothing was approved",
                               draft.stamp.number, *order.expected_generation)};
  std::set<std::string> unmet{order.tools.begin(), order.tools.end()};
  std::set<std::string> names;
  std::set<std::string> digests;
  for (auto listed = draft.listings.lower_bound({server, ""});
       listed != draft.listings.end() && listed->first.server == server; ++listed) {
    for (const auto& tool : listed->second->components[family::tools]) {
      const auto is_it = [&](const std::string& name) {
        return name == tool.key || name == tool.public_name;
      };
      const bool is_chosen = tool.lifecycle == component_lifecycle::held &&
                             (order.tools.empty() || std::ranges::any_of(order.tools, is_it));
      if (is_chosen) {
        names.insert(tool.public_name);
        std::erase_if(unmet, is_it);
      }
      if (is_chosen || tool.lifecycle == component_lifecycle::served)
        digests.insert(tool.digest);
    }
  }
  if (!unmet.empty())
    return failure{failure_code::not_found,
                   fmt::format("{} holds no tool called {}; see: fleetgate servers", server,
                               shell_word(printable(*unmet.begin(), 200)))};
  if (!names.empty())
    draft.approved[server] = std::move(digests);
  return approval_report{server, {names.begin(), names.end()}};
}

} // namespace fleetgate::access_edits
