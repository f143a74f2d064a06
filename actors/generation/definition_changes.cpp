#include "actors/generation/definition_changes.hpp"

#include "messages/text.hpp"
#include "messages/wire/raw_json.hpp"

#include <fmt/format.h>

#include <map>
#include <ranges>

namespace fleetgate {
namespace {

/// A "-" and a "+" line for each value that differs, under its path. Either side may be missing.
void write_diff(std::string& out, const std::string& path, std::string_view before,
                std::string_view after) {
  if (before == after || out.size() > limits::diff_bytes)
    return;
  const auto has_members = [](std::string_view value) {
    return value.empty() || raw::is_object(value);
  };
  std::map<std::string, std::pair<std::string_view, std::string_view>> members;
  if (has_members(before) && has_members(after)) {
    for (const auto& [key, value] : raw::members(before))
      members[raw::text(key)].first = value;
    for (const auto& [key, value] : raw::members(after))
      members[raw::text(key)].second = value;
  }
  for (const auto& [name, values] : members)
    write_diff(out, fmt::format("{}/{}", path, name), values.first, values.second);
  if (!members.empty())
    return;
  for (const auto& [sign, value] : {std::pair{'-', before}, {'+', after}})
    if (!value.empty())
      out += printable(fmt::format("{} {}: {}", sign, path, value)) + "\n";
}

/// `tool` is the newer of the two versions that exists.
audit_entry change_of(const listing_key& key, const component& tool, const component* before,
                      const component* after) {
  std::string diff;
  write_diff(diff, "", before != nullptr ? before->content.view() : "",
             after != nullptr ? after->content.view() : "");
  const auto* const action = before != nullptr ? "changed" : "added";
  const bool is_held = after != nullptr && after->lifecycle == component_lifecycle::held;
  return {.kind = audit_kind::definition,
          .principal = key.principal(),
          .action = after != nullptr ? action : "removed",
          .target = printable(tool.public_name.empty() ? tool.key : tool.public_name, 200),
          .server = key.server,
          .outcome = is_held ? to_string(failure_code::tool_quarantined) : "ok",
          .detail = shortened(diff, limits::diff_bytes)};
}

} // namespace

std::vector<audit_entry> definition_changes(const snapshot& before, const snapshot& after) {
  std::vector<audit_entry> changes;
  for (const auto& [key, listed] : after.listings) {
    const auto old = before.listing_for(key);
    if (!old || old->traits.awaits_login || listed->traits.awaits_login ||
        before.damaged.contains(key.server) ||
        old->digests[family::tools] == listed->digests[family::tools])
      continue;
    std::map<std::string_view, std::pair<const component*, const component*>> tools;
    for (const auto& tool : std::views::reverse(old->components[family::tools]))
      tools[tool.key].first = &tool;
    for (const auto& tool : std::views::reverse(listed->components[family::tools]))
      tools[tool.key].second = &tool;
    for (const auto& [name, versions] : tools) {
      const auto [was, is] = versions;
      if (is != nullptr && (was == nullptr || was->digest != is->digest))
        changes.push_back(change_of(key, *is, was, is));
      else if (is == nullptr && was != nullptr)
        changes.push_back(change_of(key, *was, was, is));
    }
  }
  return changes;
}

} // namespace fleetgate
