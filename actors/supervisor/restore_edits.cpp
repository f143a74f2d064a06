#include "actors/supervisor/restore_edits.hpp"

#include "actors/supervisor/edits.hpp"

namespace fleetgate::edits {
namespace {

template <class Value>
bool is_same_record(const Value& one, const Value& other) {
  if constexpr (requires { *one; })
    return *one == *other;
  else
    return one == other;
}

/// What is the same in both keeps its pointer, by which others know that it has not changed.
template <class Table>
void restore_table(Table& table, const Table& saved, const std::string& noun,
                   std::vector<import_outcome>& outcomes) {
  std::erase_if(table, [&](const auto& entry) {
    const bool goes = !saved.contains(entry.first);
    if (goes)
      outcomes.push_back({noun + entry.first, import_action::removed});
    return goes;
  });
  for (const auto& [name, value] : saved) {
    const auto [place, is_new] = table.emplace(name, value);
    if (!is_new && is_same_record(place->second, value))
      continue;
    place->second = value;
    outcomes.push_back({noun + name, is_new ? import_action::added : import_action::updated});
  }
}

import_action restore_server(snapshot& draft, const snapshot& saved, registration server,
                             std::uint64_t revision) {
  const auto id = server.id;
  auto& slot = draft.servers[id];
  if (slot && is_identical(slot->entry, server.entry) && slot->prefix == server.prefix &&
      draft.damaged.erase(id) == 0) {
    server.revision = slot->revision;
    if (server != *slot)
      slot = std::make_shared<const registration>(std::move(server));
    return import_action::unchanged;
  }
  const auto action = slot ? import_action::updated : import_action::added;
  // Its lists serve until its probe has ended, and count as those of an earlier entry, whose names
  // are checked again. Revision 0 would mean that they were never read.
  if (const auto listed = saved.find_listing({id, ""})) {
    auto older = *listed;
    older.server_revision = std::max<std::uint64_t>(revision - 1, 1);
    draft.listings[{id, ""}] = std::make_shared<const listing>(std::move(older));
  } else {
    draft.listings.erase({id, ""});
  }
  draft.damaged.erase(id);
  server.revision = revision;
  slot = std::make_shared<const registration>(std::move(server));
  return action;
}

} // namespace

import_report restore(snapshot& draft, const snapshot& saved, std::uint64_t revision) {
  import_report report;
  std::erase_if(draft.servers, [&](const auto& entry) {
    const bool goes = !saved.servers.contains(entry.first);
    if (goes) {
      report.outcomes.push_back({entry.first, import_action::removed});
      draft.damaged.erase(entry.first);
    }
    return goes;
  });
  for (const auto& [id, server] : saved.servers)
    report.outcomes.push_back({id, restore_server(draft, saved, *server, revision)});
  std::erase_if(draft.listings, [&](const auto& entry) {
    const auto server = draft.servers.find(entry.first.server);
    return server == draft.servers.end() ||
           (server->second->revision == revision && !entry.first.scope.empty());
  });
  for (const auto& [prefix, owner] : saved.prefix_owners)
    draft.prefix_owners[prefix] = owner;
  draft.approved = saved.approved;
  restore_table(draft.profiles, saved.profiles, "", report.profiles);
  restore_table(draft.tokens, saved.tokens, "token ", report.declared);
  restore_table(draft.widgets, saved.widgets, "widget ", report.declared);
  restore_table(draft.inventories, saved.inventories, "services of ", report.declared);
  return report;
}

} // namespace fleetgate::edits
