#pragma once

#include "actors/graph/feed.hpp"
#include "actors/graph/graph_index.hpp"
#include "actors/rules/history.hpp"
#include "messages/fleet_actor.hpp"
#include "messages/graph_messages.hpp"
#include "messages/login_messages.hpp"

namespace fleetgate {

struct group_record {
  group_handle group;
  region_state current;
  /// The reports that it has yet to answer, and the size of the last.
  std::size_t open_reports = 0;
  std::size_t reported_size = 0;
};
BOOST_DESCRIBE_STRUCT(group_record, (), (group, current, open_reports, reported_size))

/// A reader of the stream who has had all that there is.
struct waiting_reader {
  graph_asked asked;
  time_point until;
};
BOOST_DESCRIBE_STRUCT(waiting_reader, (), (asked, until))

struct open_feed {
  verified_caller viewer;
  access rights;
  feed events;
  std::vector<waiting_reader> readers;
  time_point ends;
};
BOOST_DESCRIBE_STRUCT(open_feed, (), (viewer, rights, events, readers, ends))

struct graph_state {
  history_handle keeper;
  snapshot_ptr catalog;
  /// By the region's name.
  std::map<std::string, group_record> groups;
  std::size_t open_reports = 0;
  /// Queries wait for those reports, so that they see all that came before them.
  std::deque<graph_asked> held;
  /// By principal and standing.
  std::map<std::pair<std::string, std::string>, open_feed> feeds;
  /// What the feeds have yet to look at.
  std::set<std::string> touched;
  bool feeds_lag = false;
  /// The time in the last feed's name.
  wall_ms last_feed = 0;
  history past;
};
BOOST_DESCRIBE_STRUCT(graph_state, (),
                      (keeper, catalog, groups, open_reports, held, feeds, touched, feeds_lag,
                       last_feed, past))

/// graph.cpp has its regions and queries, and graph_stream.cpp its feeds.
class graph : public fleet_actor<graph, graph_handle, graph_state> {
public:
  graph(birth origin, graph_state state);

  void on(const region_reported& report);
  void on(const region_changed& changed);
  void on(const catalog_changed& changed);
  void on(const graph_asked& asked);
  void on(const past_read& read);
  void on(wake_up notice);
  void after_message();

  static void turn_down(const region_reported& report, const failure& problem);
  static void turn_down(const past_read& read, const failure& problem);
  void recover(const failure& problem);
  [[nodiscard]] actor_status status() const;

private:
  void rebuild_index();
  void forget_past();
  [[nodiscard]] std::optional<failure> refusal_of(const region_state& pushed) const;
  [[nodiscard]] outcome<access> rights_of(const graph_asked& asked) const;
  void answer(const graph_asked& asked);
  void answer_from(const graph_index& index, const graph_index& earlier,
                   const graph_asked& asked) const;

  void serve_reader(const graph_asked& asked, const access& held);
  [[nodiscard]] bool has_room_for_feed() const;
  void advance_feeds();
  void end_outdated_feeds();

  /// It is made from the regions alone, and so is no part of the state.
  graph_index index_;
  /// Those of the last query of the past, for its next page.
  graph_index past_index_;
  graph_index earlier_index_;
};

} // namespace fleetgate
