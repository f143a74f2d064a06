#pragma once

#include "messages/catalog.hpp"
#include "messages/interfaces.hpp"
#include "messages/loop.hpp"

#include <boost/describe.hpp>

namespace fleetgate {

/// The adapters on which the supervisor depends.
struct node_adapters {
  store_handle store;
  connector_handle connector;
  log_handle log;
  inspector_handle inspector;
  audit_handle audit;
  host_handle host;
  /// Null where nobody can log in to a server.
  vault_handle vault;
  finder_handle finder;
  /// Both are null on a node without a graph.
  surveyor_handle surveyor;
  inspectable_handle graph;
  archive_handle archive;
  /// Null on a node that is in no cluster.
  cluster_handle cluster;
};
BOOST_DESCRIBE_STRUCT(node_adapters, (),
                      (store, connector, log, inspector, audit, host, vault, finder, surveyor,
                       graph, archive, cluster))

/// What the supervisor is told at its start.
struct fleet_policy {
  /// The most children that run for callers: on the node, and for any one principal.
  std::size_t children = limits::children;
  std::size_t principal_children = limits::principal_children;
  /// Seeds the jitter of restarts.
  std::uint64_t seed = 0;
  /// Whether this system can keep a process from the node's files.
  bool can_confine = true;
  tool_mode tools = tool_mode::automatic;
  /// In a cluster, the names of this node and of the machine that it runs on.
  std::string node;
  std::string machine;
};
BOOST_DESCRIBE_STRUCT(fleet_policy, (),
                      (children, principal_children, seed, can_confine, tools, node, machine))

/// Serves `catalog`, which the store's reader has verified, before it starts any child. Sessions
/// and children share `served` with it; generations live on `background`.
supervisor_handle spawn_supervisor(loop& served, loop& background, node_adapters adapters,
                                   const snapshot_ptr& catalog, const fleet_policy& policy = {});

} // namespace fleetgate
