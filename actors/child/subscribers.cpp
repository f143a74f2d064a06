#include "actors/child/subscribers.hpp"

#include "actors/rules/uri_template.hpp"

#include <set>

namespace fleetgate {

std::vector<std::string> subscribers::uris() const {
  std::vector<std::string> all;
  all.reserve(by_uri_.size());
  for (const auto& [uri, sessions] : by_uri_)
    all.push_back(uri);
  return all;
}

void subscribers::add(const std::string& uri, const session_handle& session) {
  by_uri_[uri].emplace(session.id(), session);
}

bool subscribers::remove(const std::string& uri, const session_handle& session) {
  const auto found = by_uri_.find(uri);
  if (found == by_uri_.end() || found->second.erase(session.id()) == 0 || !found->second.empty())
    return false;
  by_uri_.erase(found);
  return true;
}

std::vector<session_handle> subscribers::of(std::string_view uri) const {
  std::vector<session_handle> found;
  std::set<std::uint64_t> seen;
  for (const auto& [subscribed, sessions] : by_uri_)
    if (uri_template::is_part_of(uri, subscribed))
      for (const auto& [id, session] : sessions)
        if (seen.insert(id).second)
          found.push_back(session);
  return found;
}

} // namespace fleetgate
