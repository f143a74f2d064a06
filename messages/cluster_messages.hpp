#pragma once

#include "messages/catalog.hpp"
#include "messages/child_messages.hpp"
#include "messages/cluster.hpp"
#include "messages/control_messages.hpp"
#include "messages/interfaces.hpp"

#include <boost/describe.hpp>

#include <cstdint>
#include <map>
#include <string>

/// Between the supervisor and the other nodes. A *claim* is one node's right to run a child. It is
/// named by the server, with the child's key as its scope.
namespace fleetgate {

/// Gets a `cluster_changed` and a `claims_changed`, now and after each change.
struct watch_cluster {
  supervisor_handle supervisor;
};
BOOST_DESCRIBE_STRUCT(watch_cluster, (), (supervisor))

struct cluster_changed {
  cluster_view view;
};
BOOST_DESCRIBE_STRUCT(cluster_changed, (), (view))

struct claims_changed {
  /// The node that now has each. Empty for one that was released.
  std::map<listing_key, std::string> holders;
};
BOOST_DESCRIBE_STRUCT(claims_changed, (), (holders))

/// Gets one `claim_settled`.
struct take_claim {
  listing_key claim;
};
BOOST_DESCRIBE_STRUCT(take_claim, (), (claim))

/// For a child that no other node could want. It only shows them where that runs.
struct show_claim {
  listing_key claim;
};
BOOST_DESCRIBE_STRUCT(show_claim, (), (claim))

struct release_claim {
  listing_key claim;
};
BOOST_DESCRIBE_STRUCT(release_claim, (), (claim))

struct claim_settled {
  listing_key claim;
  /// This node or another, unless there is a `problem`.
  std::string holder;
  std::optional<failure> problem;
};
BOOST_DESCRIBE_STRUCT(claim_settled, (), (claim, holder, problem))

/// Other nodes may soon take all that this one has claimed.
struct claims_lost {};
BOOST_DESCRIBE_STRUCT(claims_lost, (), ())

/// The session gets the answer to `need`, and with it a child that stands for the holder's.
struct reach_child {
  need_child need;
  std::string holder;
  std::uint64_t generation = 0;
};
BOOST_DESCRIBE_STRUCT(reach_child, (), (need, holder, generation))

/// Another node's session needs a child here. `need.session` stands in for it, and counts as a
/// session until its `session_ended`.
struct member_needs_child {
  need_child need;
  /// It waits until this generation is served.
  std::uint64_t generation = 0;
};
BOOST_DESCRIBE_STRUCT(member_needs_child, (), (need, generation))

/// Gets one `member_probed`.
struct delegate_probe {
  probe_for_member order;
  std::string holder;
};
BOOST_DESCRIBE_STRUCT(delegate_probe, (), (order, holder))

struct member_probed {
  /// With the generation that the other node then served.
  probe_for_member order;
  std::optional<failure> problem;
  /// It works, but one of its lists could not be read.
  bool is_partial = false;
};
BOOST_DESCRIBE_STRUCT(member_probed, (), (order, problem, is_partial))

/// A self-registered server has come to some node.
struct lease_renewed {
  std::string server;
};
BOOST_DESCRIBE_STRUCT(lease_renewed, (), (server))

/// The supervisor gets a `catalog_arrived` if there is news, and the cluster a `caught_up`.
struct catch_up {
  supervisor_handle supervisor;
  cluster_handle cluster;
};
BOOST_DESCRIBE_STRUCT(catch_up, (), (supervisor, cluster))

struct caught_up {
  std::optional<failure> problem;
};
BOOST_DESCRIBE_STRUCT(caught_up, (), (problem))

/// What the store holds now, verified. It may be what is served already.
struct catalog_arrived {
  snapshot_ptr catalog;
};
BOOST_DESCRIBE_STRUCT(catalog_arrived, (), (catalog))

} // namespace fleetgate
