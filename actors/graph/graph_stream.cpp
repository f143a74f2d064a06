#include "actors/graph/graph_actor.hpp"

#include <fmt/format.h>

namespace fleetgate {

void graph::serve_reader(const graph_asked& asked, const access& held) {
  const auto& principal = asked.caller.principal();
  const graph_rights rights{*state_.catalog, held, principal};
  const graph_view view{index_, rights};
  const std::pair viewer{principal, asked.caller.standing()};
  if (!state_.feeds.contains(viewer)) {
    if (!has_room_for_feed())
      return asked.from.answer(failure{failure_code::rate_limited,
                                       "Too many viewers follow the graph; try again later", true});
    state_.last_feed = std::max(state_.last_feed + 1, asked.time);
    state_.feeds.emplace(
        viewer, open_feed{asked.caller, held, {fmt::format("{:x}", state_.last_feed), view}});
  }
  auto& open = state_.feeds.at(viewer);
  open.ends = now() + limits::log_wait + limits::feed_time;
  if (auto events = open.events.news(view, asked.query); !events.empty())
    asked.from.answer(graph_news{std::move(events)});
  else
    open.readers.push_back({asked, now() + limits::log_wait});
  wake_by(now() + limits::log_wait);
}

bool graph::has_room_for_feed() const {
  std::size_t nodes = 0;
  for (const auto& [viewer, open] : state_.feeds)
    nodes += open.events.size();
  return state_.feeds.size() < limits::graph_feeds && nodes < limits::fed_nodes;
}

void graph::advance_feeds() {
  const auto touched = std::exchange(state_.touched, {});
  for (auto& [viewer, open] : state_.feeds) {
    const graph_rights rights{*state_.catalog, open.rights, open.viewer.principal()};
    const graph_view view{index_, rights};
    open.events.advance(index_, view, touched);
    std::erase_if(open.readers, [&](const waiting_reader& reader) {
      auto events = open.events.news(view, reader.asked.query);
      const bool has_news = !events.empty();
      if (has_news)
        reader.asked.from.answer(graph_news{std::move(events)});
      return has_news;
    });
  }
}

/// Its kept deltas may show what its viewer may no longer see. Its readers ask again, and resync.
void graph::end_outdated_feeds() {
  std::erase_if(state_.feeds, [&](const auto& entry) {
    const auto& open = entry.second;
    if (open.rights == access::of(state_.catalog->profiles, open.viewer))
      return false;
    for (const auto& reader : open.readers)
      state_.held.push_back(reader.asked);
    return true;
  });
}

void graph::on(wake_up /*notice*/) {
  forget_past();
  std::erase_if(state_.feeds, [&](const auto& entry) {
    return entry.second.readers.empty() && entry.second.ends <= now();
  });
  for (auto& [viewer, open] : state_.feeds) {
    std::erase_if(open.readers, [&](const waiting_reader& reader) {
      if (reader.until <= now())
        reader.asked.from.answer(graph_news{});
      return reader.until <= now();
    });
    wake_by(open.readers.empty() ? open.ends : open.readers.front().until);
  }
}

} // namespace fleetgate
