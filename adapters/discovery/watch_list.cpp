#include "adapters/discovery/watch_list.hpp"

#include <set>

namespace fleetgate::discovery {

void watch_list::follow(const std::map<std::string, inventory_ptr>& inventories) {
  std::map<std::string, watch_order> orders;
  for (const auto& [file, declared] : inventories)
    for (const auto& [id, entry] : *declared)
      if (entry.watch)
        orders.emplace(id, *entry.watch);
  std::set<watch_kind> kinds;

  // Thousands of checks must not all begin, and so go on, at the same moment.
  constexpr milliseconds stagger{2};
  milliseconds delay{};
  auto before = std::exchange(watchers_, {});
  for (const auto& order : orders) {
    watch_setup setup{order.first, order.second,
                      !kinds.insert(order.second.kind).second &&
                          order.second.kind == watch_kind::home_assistant};
    auto& watching = watchers_[order.first] = std::move(before[order.first]);
    if (watching && watching->setup() == setup)
      continue;
    watching = make(std::move(setup));
    watching->begin_after((delay += stagger) % order.second.interval);
  }
}

watcher_ptr watch_list::make(watch_setup setup) const {
  if (setup.order.kind == watch_kind::check)
    return watch_health(std::move(setup), *connections_, out_);
  if (setup.order.kind == watch_kind::docker)
    return watch_docker(std::move(setup), *connections_, out_);
  return watch_home_assistant(std::move(setup), *connections_, out_);
}

std::vector<std::string> watch_list::regions() const {
  std::vector<std::string> names;
  for (const auto& [id, watching] : watchers_) {
    names.push_back(check_region(id));
    if (watching->setup().order.kind != watch_kind::check)
      names.push_back(discovery_region(id));
  }
  return names;
}

} // namespace fleetgate::discovery
