#pragma once

#include "messages/actor.hpp"
#include "messages/control_messages.hpp"

#include <boost/describe.hpp>

#include <map>
#include <string>
#include <vector>

/// The way of a fact to the graph: supervisor or source, surveyor, graph, group, graph, history.
namespace fleetgate {

/// An operator who waits for an answer that the supervisor has left to others.
struct asker {
  operator_handle reply_to;
  audit_handle audit;
  audit_entry record;

  /// Also records the request, with its outcome.
  void answer(control_report report) const {
    auto entry = record;
    const auto* const problem = std::get_if<failure>(&report);
    entry.outcome = problem != nullptr ? to_string(problem->code) : "ok";
    tell(audit, std::move(entry));
    tell(reply_to, control_reply{std::move(report)});
  }
};
BOOST_DESCRIBE_STRUCT(asker, (), (reply_to, audit, record))

struct graph_asked {
  verified_caller caller;
  query_graph query;
  asker from;
  /// The surveyor fills it in.
  wall_ms time = 0;
};
BOOST_DESCRIBE_STRUCT(graph_asked, (), (caller, query, from, time))

struct region_pushed {
  push_region order;
  asker from;
};
BOOST_DESCRIBE_STRUCT(region_pushed, (), (order, from))

struct session_count {
  std::size_t open = 0;
  /// Shows those that came and went between two surveys.
  std::uint64_t ever = 0;

  bool operator==(const session_count&) const = default;
};
BOOST_DESCRIBE_STRUCT(session_count, (), (open, ever))

/// The next comes only after a `want_survey`, so a surveyor that lags holds up nobody.
struct fleet_surveyed {
  supervisor_handle supervisor;
  snapshot_ptr catalog;
  std::vector<server_status> servers;
  /// The ids of running servers' processes, by server id.
  std::map<std::string, std::vector<int>> processes;
  /// By agent.
  std::map<std::string, session_count> sessions;
  cluster_view cluster;
};
BOOST_DESCRIBE_STRUCT(fleet_surveyed, (),
                      (supervisor, catalog, servers, processes, sessions, cluster))

struct want_survey {
  /// Otherwise it comes with the next change.
  bool at_once = false;
};
BOOST_DESCRIBE_STRUCT(want_survey, (), (at_once))

/// How a region's entries age.
struct ageing {
  /// How long a report holds. Nothing for ever.
  std::optional<milliseconds> lifetime;
  /// How long an entry that a report no longer has is kept as unknown.
  milliseconds linger{};
};
BOOST_DESCRIBE_STRUCT(ageing, (), (lifetime, linger))

/// A group answers each with one `region_changed`.
struct region_reported {
  /// If its content names an absence, that adds to what is known and makes all of it stale.
  region_state said;
  ageing policy;

  /// Whoever pushed it.
  std::optional<asker> from;
};
BOOST_DESCRIBE_STRUCT(region_reported, (), (said, policy, from))

struct region_changed {
  /// Its content is the same pointer as before if only `seen` has changed.
  region_state current;
  wall_ms time = 0;
  /// Otherwise time has done it.
  bool answers_report = false;
};
BOOST_DESCRIBE_STRUCT(region_changed, (), (current, time, answers_report))

/// Gets a `regions_recalled`.
struct recall_regions {
  surveyor_handle surveyor;
};
BOOST_DESCRIBE_STRUCT(recall_regions, (), (surveyor))

struct regions_recalled {
  std::vector<region_state> regions;
};
BOOST_DESCRIBE_STRUCT(regions_recalled, (), (regions))

/// Gets a `past_read`, unless the asker gets a failure.
struct read_past {
  graph_asked asked;
  graph_handle graph;
};
BOOST_DESCRIBE_STRUCT(read_past, (), (asked, graph))

struct past_read {
  graph_asked asked;
  /// The regions at the query's `at` and `earlier`, where it has them.
  std::vector<region_state> at;
  std::vector<region_state> earlier;
};
BOOST_DESCRIBE_STRUCT(past_read, (), (asked, at, earlier))

} // namespace fleetgate
