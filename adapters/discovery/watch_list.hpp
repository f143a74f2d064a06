#pragma once

#include "adapters/discovery/watcher.hpp"

#include <map>

namespace fleetgate::discovery {

/// The checks and sources that fleet files ask for.
class watch_list {
public:
  watch_list(io_context& io, outlet out)
    : connections_(std::make_shared<http::client>(io)), out_(std::move(out)) {}

  /// Leaves alone those that have not changed.
  void follow(const std::map<std::string, inventory_ptr>& inventories);

  [[nodiscard]] std::vector<std::string> regions() const;

private:
  [[nodiscard]] watcher_ptr make(watch_setup setup) const;

  std::shared_ptr<http::client> connections_;
  outlet out_;
  /// By node id.
  std::map<std::string, watcher_ptr> watchers_;
};

} // namespace fleetgate::discovery
