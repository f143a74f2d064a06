#include "actors/graph/graph.hpp"

#include "actors/graph/graph_actor.hpp"
#include "actors/graph/queries.hpp"
#include "actors/region/region_group.hpp"
#include "messages/wire/raw_json.hpp"

#include <fmt/format.h>

namespace fleetgate {

graph_handle spawn_graph(loop& home, history_handle history) {
  return spawn<graph>(home, graph_state{std::move(history)});
}

graph::graph(birth origin, graph_state state) : fleet_actor(origin, std::move(state)) {
  rebuild_index();
}

void graph::rebuild_index() {
  forget_past();
  index_ = {};
  for (const auto& [name, record] : state_.groups)
    index_.replace(record.current, nullptr);
}

void graph::forget_past() {
  past_index_ = {};
  earlier_index_ = {};
}

void graph::after_message() {
  if (state_.open_reports > 0)
    return;
  if (std::exchange(state_.feeds_lag, false))
    advance_feeds();
  for (; !state_.held.empty(); state_.held.pop_front())
    answer(state_.held.front());
}

// -- Regions --------------------------------------------------------------------------------------

void graph::on(const region_reported& report) {
  const auto& [name, content, seen] = report.said;
  if (auto problem = report.from ? refusal_of(report.said) : std::nullopt)
    return turn_down(report, *problem);
  auto& record = state_.groups[name];
  if (!record.group) {
    record.current.name = name;
    record.group = fleetgate::spawn<region_group>(home(), group_state{self(), record.current});
  }
  record.reported_size = content ? content->size() : 0;
  tell(record.group, region_reported{report.said, report.policy});
  ++record.open_reports;
  ++state_.open_reports;
  if (report.from)
    report.from->answer(graph_report{bytes{
        fmt::format(R"({{"region":{},"nodes":{},"edges":{}}})", raw::quote(name_in(name)),
                    content ? content->nodes.size() : 0, content ? content->edges.size() : 0)}});
}

std::optional<failure> graph::refusal_of(const region_state& pushed) const {
  if (!pushed.content)
    return state_.groups.contains(pushed.name)
               ? std::nullopt
               : std::optional{
                     failure{failure_code::not_found, "No region of this name was pushed"}};
  std::size_t regions = 1;
  auto entries = pushed.content->size();
  for (auto other = state_.groups.lower_bound(std::string{pushed_prefix});
       other != state_.groups.end() && other->first.starts_with(pushed_prefix); ++other) {
    if (other->first != pushed.name) {
      ++regions;
      entries += other->second.reported_size;
    }
  }
  if (regions <= limits::pushed_regions && entries <= limits::pushed_entries)
    return std::nullopt;
  return failure{failure_code::too_large,
                 fmt::format("The graph takes {} pushed regions, with {} nodes and edges in all; "
                             "delete some first",
                             limits::pushed_regions, limits::pushed_entries)};
}

void graph::on(const region_changed& changed) {
  const auto found = state_.groups.find(changed.current.name);
  auto& record = found->second;
  if (changed.answers_report) {
    --record.open_reports;
    --state_.open_reports;
  }
  const auto& content = changed.current.content;
  if (std::exchange(record.current, changed.current).content != content) {
    tell(state_.keeper, changed);
    state_.feeds_lag = true;
  }
  index_.replace(changed.current, state_.feeds.empty() ? nullptr : &state_.touched);
  if (!content && record.open_reports == 0)
    state_.groups.erase(found);
}

void graph::on(const catalog_changed& changed) {
  state_.catalog = changed.catalog;
  state_.feeds_lag = true;
  end_outdated_feeds();
}

// -- Queries --------------------------------------------------------------------------------------

void graph::on(const graph_asked& asked) {
  state_.held.push_back(asked);
}

/// The supervisor has checked them, but a query can outlast a profile.
outcome<access> graph::rights_of(const graph_asked& asked) const {
  auto rights = access::of(state_.catalog->profiles, asked.caller);
  if (rights.role() < control_role::views)
    return failure{failure_code::authorization_denied, "This needs the role viewer"};
  return rights;
}

void graph::answer(const graph_asked& asked) {
  if (asked.query.at || asked.query.earlier)
    tell(state_.keeper, read_past{asked, self()});
  else if (asked.query.question != graph_question::stream)
    answer_from(index_, index_, asked);
  else if (const auto rights = rights_of(asked))
    serve_reader(asked, *rights);
  else
    asked.from.answer(rights.error());
}

void graph::on(const past_read& read) {
  past_index_.become(read.at);
  earlier_index_.become(read.earlier);
  wake_by(now() + limits::resync_pause);
  answer_from(read.asked.query.at ? past_index_ : index_, earlier_index_, read.asked);
}

void graph::answer_from(const graph_index& index, const graph_index& earlier,
                        const graph_asked& asked) const {
  const auto held = rights_of(asked);
  if (!held)
    return asked.from.answer(held.error());
  const auto& query = asked.query;
  const graph_rights rights{*state_.catalog, *held, asked.caller.principal()};
  const graph_view view{index, rights, query.min_confidence};
  auto json = query.question == graph_question::diff
                  ? answer_diff({earlier, rights, query.min_confidence}, view, query)
                  : answer_query(view, query);
  asked.from.answer(json ? control_report{graph_report{std::move(*json)}} : json.error());
}

// -- Faults and inspection ------------------------------------------------------------------------

void graph::turn_down(const region_reported& report, const failure& problem) {
  if (report.from)
    report.from->answer(problem);
}

void graph::turn_down(const past_read& read, const failure& problem) {
  read.asked.from.answer(problem);
}

/// The regions cannot be wrong, and all else is made from them. Readers resync.
void graph::recover(const failure& problem) {
  state_.past.note_failure(problem, now());
  for (const auto& asked : std::exchange(state_.held, {}))
    asked.from.answer(problem);
  for (const auto& [viewer, open] : std::exchange(state_.feeds, {}))
    for (const auto& reader : open.readers)
      reader.asked.from.answer(graph_news{});
  state_.touched.clear();
  rebuild_index();
}

actor_status graph::status() const {
  actor_status status{.label = fmt::format("{} regions", state_.groups.size()),
                      .state = "running",
                      .open_calls = state_.held.size()};
  for (const auto& [name, record] : state_.groups)
    status.members.push_back({record.group, "group", id()});
  return state_.past.report(std::move(status));
}

} // namespace fleetgate
