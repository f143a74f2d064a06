#pragma once

#include "messages/cluster_messages.hpp"

#include <boost/describe.hpp>

#include <map>
#include <set>
#include <variant>
#include <vector>

namespace fleetgate {

struct waiting_need {
  need_child need;
  /// Another node has passed it on, so it is not passed on again.
  bool is_members = false;
};
BOOST_DESCRIBE_STRUCT(waiting_need, (), (need, is_members))

/// What waits for a `claim_settled`.
struct open_claim {
  std::vector<waiting_need> needs;
  std::optional<listing_key> probe;
};
BOOST_DESCRIBE_STRUCT(open_claim, (), (needs, probe))

/// It comes from a node that is ahead of this one.
struct early_message {
  std::uint64_t generation = 0;
  std::variant<member_probed, member_needs_child, control_request> message;
};
BOOST_DESCRIBE_STRUCT(early_message, (), (generation, message))

/// What the supervisor knows of its cluster.
struct cluster_state {
  cluster_view view;
  /// Each claim's node, as far as this one has heard.
  std::map<listing_key, std::string> holders;
  /// The claims that this node has taken, and may rely on.
  std::set<listing_key> held;
  std::optional<time_point> held_until;
  std::map<listing_key, open_claim> asked;
  std::vector<early_message> early;
  /// Servers that another node has registered, and should be probing. This one looks for itself if
  /// no lists come.
  std::set<std::string> unlisted;
  /// Logins that were made on another node, and whose lists have yet to arrive.
  std::set<listing_key> new_logins;
};
BOOST_DESCRIBE_STRUCT(cluster_state, (),
                      (view, holders, held, held_until, asked, early, unlisted, new_logins))

} // namespace fleetgate
