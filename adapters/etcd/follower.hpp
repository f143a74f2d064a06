#pragma once

#include "adapters/etcd/client.hpp"

#include <map>

namespace fleetgate::etcd {

/// Reports all keys under a prefix, and then each change, across broken and compacted watches. It
/// lives as long as its loop.
class follower {
public:
  using change_handler = std::function<void(const std::vector<entry>&)>;

  follower(client& store, std::string prefix, change_handler on_changes)
    : store_(store), prefix_(std::move(prefix)), on_changes_(std::move(on_changes)) {}

  /// Begins to watch, unless a young watch is open at the member that answers. `done` comes once it
  /// has been asked for, or could not be.
  void keep_current(const std::function<void(std::optional<failure>)>& done);

  /// Whether changes are coming in.
  [[nodiscard]] bool is_current() const { return is_open_; }

private:
  void reload(const std::function<void(std::optional<failure>)>& done);
  void open_watch();
  void report(const std::vector<entry>& changes);

  client& store_;
  std::string prefix_;
  change_handler on_changes_;
  /// The revision of each key that exists.
  std::map<std::string, std::int64_t> known_;
  /// Up to which all has been reported. 0 if all must be read again.
  std::int64_t revision_ = 0;
  std::shared_ptr<http::transfer> watch_;
  std::size_t watched_member_ = 0;
  time_point watch_began_;
  bool is_open_ = false;
  bool is_opening_ = false;
};

} // namespace fleetgate::etcd
