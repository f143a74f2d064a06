#include "adapters/audit/flood_guard.hpp"

#include "messages/limits.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace fleetgate {

bool flood_guard::admits(const audit_entry& entry, time_point now) {
  if (entry.kind == audit_kind::call || entry.kind == audit_kind::change)
    return true;
  due_ = std::min(due_, now + limits::audit_period);
  const bool is_definition = entry.kind == audit_kind::definition;
  auto& [used, beyond, seen] =
      shares_[{entry.kind, is_definition ? entry.server : entry.principal}];
  const bool may_repeat =
      is_definition || (entry.kind == audit_kind::denial && !entry.principal.empty());
  auto likeness = may_repeat ? ""
                             : fmt::format("{}\n{}\n{}\n{}\n{}", entry.action, entry.target,
                                           entry.server, entry.outcome, entry.detail);
  if (seen.contains(likeness))
    return false;
  if (used >= (is_definition ? limits::audited_definitions : limits::audited_events)) {
    ++beyond;
    return false;
  }
  used += 1 + (entry.detail.size() / limits::kibibyte);
  if (!may_repeat)
    seen.insert(std::move(likeness));
  return true;
}

std::vector<audit_entry> flood_guard::close() {
  std::vector<audit_entry> counts;
  for (const auto& [source, taken] : std::exchange(shares_, {})) {
    if (taken.beyond == 0)
      continue;
    const auto& [kind, name] = source;
    auto& count = counts.emplace_back(audit_entry{
        .kind = kind,
        .action = "more",
        .detail = fmt::format("{} more in this minute were only counted", taken.beyond)});
    (kind == audit_kind::definition ? count.server : count.principal) = name;
  }
  due_ = never;
  return counts;
}

} // namespace fleetgate
