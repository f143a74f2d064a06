#include "adapters/discovery/watcher.hpp"

#include "messages/text.hpp"

namespace fleetgate::discovery {

void watcher::begin_after(milliseconds delay) {
  wait(delay, [this] { begin(); });
}

void watcher::wait(milliseconds delay, std::function<void()> work) {
  after(connections_.io(), delay, later(std::move(work)));
}

void watcher::report_health(health_state health, std::string evidence,
                            milliseconds lifetime) const {
  out_.report(check_region(setup_.id),
              region{{{setup_.id, {graph_source::check, std::move(evidence)}, health}}},
              {lifetime});
}

/// It tells the graph whom the region's absence concerns, even if nothing was ever found.
node_claim watcher::own_node() const {
  return {setup_.id, {graph_source::declared}};
}

void watcher::report_found(region content) {
  reported_absence_.clear();
  content.nodes.push_back(own_node());
  report_health(health_state::healthy, "it answers", limits::source_lifetime);
  out_.report(discovery_region(setup_.id), std::move(content),
              {limits::source_lifetime, limits::lost_entry_time});
}

void watcher::give_up(const std::string& cause, health_state health, milliseconds pause) {
  ++attempt_;
  disconnect();
  const auto shown = printable(cause, limits::graph_text_bytes);
  report_health(health, shown, pause + limits::source_lifetime);
  if (std::exchange(reported_absence_, shown) != shown)
    out_.report(discovery_region(setup_.id), region{.nodes = {own_node()}, .absence = shown});
  begin_after(pause);
}

} // namespace fleetgate::discovery
