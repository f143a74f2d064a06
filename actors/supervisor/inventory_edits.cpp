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

/// Refusing them instead would leave no way to move an entry, or to rename a file.
void take_from_others(snapshot& draft, const import_servers& order,
                      std::vector<import_outcome>& outcomes) {
  const auto is_wanted = [&](const auto& entry) { return order.declared->contains(entry.first); };
  for (auto& [file, theirs] : draft.inventories) {
    if (file == order.source || std::ranges::none_of(*theirs, is_wanted))
      continue;
    inventory taken;
    inventory rest;
    for (const auto& entry : *theirs)
      (is_wanted(entry) ? taken : rest).insert(entry);
    outcomes.push_back(
        {fmt::format("{} that came from {}", summary_of(taken), file), import_action::updated});
    theirs = std::make_shared<const inventory>(std::move(rest));
  }
  std::erase_if(draft.inventories, [](const auto& held) { return held.second->empty(); });
}

} // namespace

std::vector<import_outcome> import_inventory(snapshot& draft, const import_servers& order) {
  std::vector<import_outcome> outcomes;
  if (!order.declared) {
    if (const auto held = draft.inventories.find(order.source);
        order.prune && held != draft.inventories.end())
      outcomes.push_back(
          {summary_of(*draft.inventories.extract(held).mapped()), import_action::removed});
    return outcomes;
  }
  take_from_others(draft, order, outcomes);
  auto& held = draft.inventories[order.source];
  const auto change = held ? import_action::updated : import_action::added;
  const bool is_same = held && *held == *order.declared;
  outcomes.push_back({summary_of(*order.declared), is_same ? import_action::unchanged : change});
  if (!is_same)
    held = order.declared;
  return outcomes;
}

} // namespace fleetgate
