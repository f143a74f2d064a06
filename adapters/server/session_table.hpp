#pragma once

#include "messages/caller.hpp"
#include "messages/interfaces.hpp"
#include "messages/time.hpp"

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <tuple>
#include <unordered_map>

namespace fleetgate {

struct http_session {
  verified_caller caller;
  session_handle session;
  time_point last_used;
};

/// A session does not expire while one of these is held outside the table.
using session_lease = std::shared_ptr<http_session>;

/// The sessions of HTTP clients, so that the supervisor is asked only for new ones.
class session_table {
public:
  /// Null if there is none, or it is another principal's.
  [[nodiscard]] session_lease find_legacy(std::string_view id, const verified_caller& caller) const;

  /// The session that this principal's stateless requests share.
  [[nodiscard]] session_lease find_stateless(const verified_caller& caller,
                                             const std::string& directory, bool is_agent) const;

  /// Adds the session that was opened for `who`, under `id` if it is a legacy one. If two
  /// requests raced to open a stateless one, the first is kept.
  session_lease add(const audience& who, const std::string& id, bool is_agent,
                    session_handle session, time_point now);

  void close_legacy(std::string_view id);
  void close_unused_since(time_point time);
  void keep_if(const std::function<bool(const verified_caller&, bool is_in_use)>& may_stay);

private:
  void make_room_for(const verified_caller& caller);

  struct id_hash : std::hash<std::string_view> {
    using is_transparent = void;
  };

  std::unordered_map<std::string, session_lease, id_hash, std::equal_to<>> legacy_;
  /// By principal, standing, directory, and whether it is an agent's.
  std::map<std::tuple<std::string, std::string, std::string, bool>, session_lease, std::less<>>
      stateless_;
};

} // namespace fleetgate
