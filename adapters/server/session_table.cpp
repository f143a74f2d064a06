#include "adapters/server/session_table.hpp"

#include "messages/actor.hpp"
#include "messages/limits.hpp"
#include "messages/session_messages.hpp"

#include <algorithm>

namespace fleetgate {
namespace {

bool is_in_use(const session_lease& lease) {
  return lease.use_count() > 1;
}

void close_where(auto& sessions, std::predicate<const session_lease&> auto&& chosen) {
  std::erase_if(sessions, [&](const auto& entry) {
    const bool goes = chosen(entry.second);
    if (goes)
      tell(entry.second->session, close_session{});
    return goes;
  });
}

} // namespace

session_lease session_table::find_legacy(std::string_view id, const verified_caller& caller) const {
  const auto found = legacy_.find(id);
  return found != legacy_.end() && found->second->caller == caller ? found->second : nullptr;
}

session_lease session_table::find_stateless(const verified_caller& caller,
                                            const std::string& directory, bool is_agent) const {
  const auto found =
      stateless_.find(std::tie(caller.principal(), caller.standing(), directory, is_agent));
  return found == stateless_.end() ? nullptr : found->second;
}

session_lease session_table::add(const audience& who, const std::string& id, bool is_agent,
                                 session_handle session, time_point now) {
  if (!id.empty())
    make_room_for(who.caller);
  auto& lease = id.empty() ? stateless_[{who.caller.principal(), who.caller.standing(),
                                         who.place.directory, is_agent}]
                           : legacy_[id];
  if (lease)
    tell(session, close_session{});
  else
    lease = std::make_shared<http_session>(http_session{who.caller, std::move(session), now});
  return lease;
}

void session_table::close_legacy(std::string_view id) {
  if (const auto found = legacy_.find(id); found != legacy_.end()) {
    tell(found->second->session, close_session{});
    legacy_.erase(found);
  }
}

void session_table::close_unused_since(time_point time) {
  close_where(legacy_, [&](const session_lease& lease) {
    return !is_in_use(lease) && lease->last_used < time;
  });
}

void session_table::keep_if(const std::function<bool(const verified_caller&, bool)>& may_stay) {
  const auto goes = [&](const session_lease& lease) {
    return !may_stay(lease->caller, is_in_use(lease));
  };
  close_where(legacy_, goes);
  close_where(stateless_, goes);
}

void session_table::make_room_for(const verified_caller& caller) {
  if (legacy_.size() < limits::http_sessions)
    return;
  std::vector<decltype(legacy_)::iterator> idle;
  for (auto next = legacy_.begin(); next != legacy_.end(); ++next)
    if (!is_in_use(next->second))
      idle.push_back(next);
  const auto kept =
      idle.begin() + std::min<std::ptrdiff_t>(limits::evicted_sessions, std::ssize(idle));
  // One who has many loses their own first, and so cannot go on ending those of the others.
  const auto is_own = [&](const auto& entry) { return entry->second->caller == caller; };
  const bool has_many =
      std::cmp_greater(std::ranges::count_if(idle, is_own), 4 * limits::evicted_sessions);
  std::ranges::nth_element(idle, kept, {}, [&](const auto& entry) {
    return std::pair{!has_many || !is_own(entry), entry->second->last_used};
  });
  std::for_each(idle.begin(), kept, [this](const auto& entry) { close_legacy(entry->first); });
}

} // namespace fleetgate
