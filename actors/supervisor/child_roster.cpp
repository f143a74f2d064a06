#include "actors/supervisor/child_roster.hpp"

#include <algorithm>

namespace fleetgate {
namespace {

/// Erases one entry, and returns whether there was one.
template <class Key>
bool erase_pair(std::multimap<Key, std::uint64_t>& table, const Key& key, std::uint64_t value) {
  const auto [first, last] = table.equal_range(key);
  const auto found =
      std::find_if(first, last, [&](const auto& row) { return row.second == value; });
  if (found == last)
    return false;
  table.erase(found);
  return true;
}

} // namespace

child_record* child_roster::find(const child_handle& child) {
  const auto found = records_.find(child.id());
  return found == records_.end() ? nullptr : &found->second;
}

child_record* child_roster::find_current(const registration& server, const std::string& key) {
  const auto [first, last] = by_key_.equal_range({server.id, key});
  for (auto row = first; row != last; ++row)
    if (auto& record = records_.at(row->second);
        !record.retired && record.server->revision == server.revision)
      return &record;
  return nullptr;
}

child_record& child_roster::add(child_record record) {
  const auto id = record.child.id();
  by_key_.emplace(listing_key{record.server->id, record.key}, id);
  return records_.emplace(id, std::move(record)).first->second;
}

void child_roster::erase(const child_handle& child) {
  if (const auto node = records_.extract(child.id()))
    erase_pair(by_key_, {node.mapped().server->id, node.mapped().key}, node.key());
}

void child_roster::grant(child_record& record, const session_handle& session) {
  ++record.grants;
  grants_.emplace(session.id(), record.child.id());
}

child_record* child_roster::release(const child_handle& child, const session_handle& session) {
  auto* const record = erase_pair(grants_, session.id(), child.id()) ? find(child) : nullptr;
  if (record != nullptr)
    --record->grants;
  return record;
}

std::vector<child_record*> child_roster::release_all(const session_handle& session) {
  std::vector<child_record*> released;
  while (const auto grant = grants_.extract(session.id())) {
    if (const auto found = records_.find(grant.mapped()); found != records_.end()) {
      --found->second.grants;
      released.push_back(&found->second);
    }
  }
  return released;
}

std::vector<std::uint64_t> child_roster::holders_of(const child_handle& child) const {
  std::vector<std::uint64_t> sessions;
  for (const auto& [session, held] : grants_)
    if (held == child.id())
      sessions.push_back(session);
  return sessions;
}

std::size_t child_roster::count_serving(std::optional<std::string_view> principal) const {
  return static_cast<std::size_t>(std::ranges::count_if(records_, [&](const auto& entry) {
    const auto& record = entry.second;
    return (record.grants > 0 || record.holds_tasks) && !record.retired &&
           (!principal || record.principal == *principal);
  }));
}

std::vector<child_record*> child_roster::of_server(const std::string& server) {
  std::vector<child_record*> found;
  for (auto row = by_key_.lower_bound({server, ""});
       row != by_key_.end() && row->first.server == server; ++row)
    found.push_back(&records_.at(row->second));
  return found;
}

std::vector<child_record*> child_roster::all() {
  std::vector<child_record*> found;
  found.reserve(records_.size());
  for (auto& [id, record] : records_)
    found.push_back(&record);
  return found;
}

} // namespace fleetgate
