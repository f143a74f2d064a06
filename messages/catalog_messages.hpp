#pragma once

#include "messages/audit_entry.hpp"
#include "messages/caller.hpp"
#include "messages/catalog.hpp"
#include "messages/catalog_view.hpp"
#include "messages/failure.hpp"
#include "messages/interfaces.hpp"

#include <boost/describe.hpp>

#include <cstdint>
#include <vector>

/// A change's way: candidate, synced write, acknowledgement, publication, and each session's view.
namespace fleetgate {

struct candidate_built {
  /// The snapshot that it was built on, if the changes came to nothing.
  snapshot_ptr candidate;
  /// Why there is none.
  std::optional<failure> problem;
  /// The tools that differ from the published ones.
  std::vector<audit_entry> changes;
};
BOOST_DESCRIBE_STRUCT(candidate_built, (), (candidate, problem, changes))

struct commit {
  /// Comes back in the answer, so that a late one cannot pass for that of another write.
  std::uint64_t ticket = 0;
  snapshot_ptr candidate;
  /// What the store holds, so that only the difference is written. Null if that is in doubt.
  snapshot_ptr stored;
  supervisor_handle supervisor;
};
BOOST_DESCRIBE_STRUCT(commit, (), (ticket, candidate, stored, supervisor))

struct commit_acknowledged {
  std::uint64_t ticket = 0;
  /// Worked out from what the writer read back, never copied from the candidate.
  generation_stamp written;
};
BOOST_DESCRIBE_STRUCT(commit_acknowledged, (), (ticket, written))

struct commit_failed {
  std::uint64_t ticket = 0;
  failure problem;
};
BOOST_DESCRIBE_STRUCT(commit_failed, (), (ticket, problem))

struct generation_published {
  generation_handle generation;
  /// No request may go by an older view.
  bool profiles_changed = false;
};
BOOST_DESCRIBE_STRUCT(generation_published, (), (generation, profiles_changed))

struct need_view {
  audience who;
  session_handle session;
  /// Comes back in the answer. Only the answer to the last question counts.
  std::uint64_t ticket = 0;
};
BOOST_DESCRIBE_STRUCT(need_view, (), (who, session, ticket))

struct view_ready {
  std::uint64_t ticket = 0;
  catalog_view_ptr view;
};
BOOST_DESCRIBE_STRUCT(view_ready, (), (ticket, view))

struct view_failed {
  std::uint64_t ticket = 0;
  failure problem;
};
BOOST_DESCRIBE_STRUCT(view_failed, (), (ticket, problem))

struct watch_tokens {
  doorkeeper_handle doorkeeper;
};
BOOST_DESCRIBE_STRUCT(watch_tokens, (), (doorkeeper))

struct tokens_changed {
  std::vector<token_record> tokens;
  profile_table profiles;
};
BOOST_DESCRIBE_STRUCT(tokens_changed, (), (tokens, profiles))

} // namespace fleetgate
