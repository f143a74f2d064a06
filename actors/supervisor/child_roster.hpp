#pragma once

#include "messages/catalog.hpp"
#include "messages/child_messages.hpp"
#include "messages/interfaces.hpp"

#include <boost/describe.hpp>

#include <map>
#include <vector>

namespace fleetgate {

struct child_record {
  child_handle child;
  registration_ptr server;
  /// See `child_key`.
  std::string key;
  /// The scope that its lists feed.
  std::string scope;
  /// Empty if it is shared, or probes for the common scope.
  std::string principal;
  child_state state = child_state::idle;
  /// The grants that sessions hold.
  std::size_t grants = 0;
  /// The `read_lists` that it has yet to answer are one, however often it was asked.
  bool reading = false;
  bool probing = false;
  /// Whether a later session of its principal could come back to its tasks, and it has any.
  bool holds_tasks = false;
  bool retired = false;
  /// The id of its server's process while it runs, or 0.
  int process = 0;
  bool has_open_breaker = false;
  /// It was started only to be looked at, by this operator until they are answered.
  bool is_examined = false;
  operator_handle examiner;
  time_point examination_ends = never;
  /// In a cluster, the claim under which it runs.
  std::optional<listing_key> claim;
};
BOOST_DESCRIBE_STRUCT(child_record, (),
                      (child, server, key, scope, principal, state, grants, reading, probing,
                       holds_tasks, retired, process, has_open_breaker, is_examined, examiner,
                       examination_ends, claim))

/// Every child that has not ended, and which sessions hold which.
class child_roster {
public:
  [[nodiscard]] std::size_t size() const { return records_.size(); }

  child_record* find(const child_handle& child);

  /// The child that new work for this revision of the server, under this key, should go to.
  child_record* find_current(const registration& server, const std::string& key);

  child_record& add(child_record record);
  void erase(const child_handle& child);

  void grant(child_record& record, const session_handle& session);

  /// Returns the child, if the session held it.
  child_record* release(const child_handle& child, const session_handle& session);

  /// Returns the children that the session held.
  std::vector<child_record*> release_all(const session_handle& session);

  /// The actor ids of the sessions that hold it.
  [[nodiscard]] std::vector<std::uint64_t> holders_of(const child_handle& child) const;

  /// The children that run for callers and are not about to stop: all, or one principal's.
  [[nodiscard]] std::size_t count_serving(std::optional<std::string_view> principal) const;

  [[nodiscard]] std::vector<child_record*> of_server(const std::string& server);
  [[nodiscard]] std::vector<child_record*> all();

private:
  /// By actor id.
  std::map<std::uint64_t, child_record> records_;
  std::multimap<listing_key, std::uint64_t> by_key_;
  /// From a session's actor id to those of its children.
  std::multimap<std::uint64_t, std::uint64_t> grants_;

  BOOST_DESCRIBE_CLASS(child_roster, (), (), (), (records_, by_key_, grants_))
};

} // namespace fleetgate
