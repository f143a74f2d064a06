#include "actors/supervisor/inventory_edits.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

namespace fleetgate {
namespace {

std::string summary_of(const inventory& declared) {
  const auto devices = static_cast<std::size_t>(
      std::ranges::count(std::views::keys(declared), node_type::device, type_of));
  const auto services = declared.size() - devices;
  return fmt::format("{} service{} and {} device{}", services, services == 1 ? "" : "s", devices,
                     devices == 1 ? "" : "s");
}

/// `wanted` without what another file declares otherwise.
inventory_ptr without_rivals(inventory_ptr wanted, const snapshot& draft, const std::string& source,
                             std::vector<import_outcome>& refusals) {
  for (const auto& [file, theirs] : draft.inventories) {
    if (file == source)
      continue;
    for (const auto& [id, entry] : *wanted)
      if (const auto rival = theirs->find(id); rival != theirs->end() && rival->second != entry)
        refusals.push_back(
            {id, import_action::refused,
             failure{failure_code::name_taken,
                     fmt::format("{} declares it; change it there, or rename this one", file)}});
  }
  if (refusals.empty())
    return wanted;
  auto rest = *wanted;
  for (const auto& refusal : refusals)
    rest.erase(refusal.server);
  return std::make_shared<const inventory>(std::move(rest));
}

} // namespace

std::vector<import_outcome> import_inventory(snapshot& draft, const import_servers& order) {
  std::vector<import_outcome> outcomes;
  if (!order.declared) {
    // `add` has no file, and says nothing of services.
    if (const auto gone = order.source.empty() ? decltype(draft.inventories)::node_type{}
                                               : draft.inventories.extract(order.source))
      outcomes.push_back({summary_of(*gone.mapped()), import_action::removed});
    return outcomes;
  }
  auto wanted = without_rivals(order.declared, draft, order.source, outcomes);
  if (wanted->empty()) {
    draft.inventories.erase(order.source);
    return outcomes;
  }
  auto& held = draft.inventories[order.source];
  const auto change = held ? import_action::updated : import_action::added;
  const bool is_same = held && *held == *wanted;
  outcomes.push_back({summary_of(*wanted), is_same ? import_action::unchanged : change});
  if (!is_same)
    held = std::move(wanted);
  return outcomes;
}

} // namespace fleetgate
