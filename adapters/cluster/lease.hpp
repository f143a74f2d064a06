#pragma once

#include "adapters/etcd/client.hpp"

#include <map>
#include <set>

namespace fleetgate::cluster {

/// This node's lease in etcd, and the keys that last only as long. It lives as long as its loop.
class lease {
public:
  explicit lease(etcd::client& store) : store_(store) {}

  /// Gets the time until which the node may rely on its keys. Both must be set before `renew`.
  std::function<void(time_point)> on_renewal;
  /// Comes when the lease could soon end, and again if it has.
  std::function<void()> on_lapse;

  /// Keeps it alive, or gets a new one.
  void renew(const std::function<void(std::optional<failure>)>& done);
  /// For good: a renewal that is under way never ends.
  void revoke(std::function<void()> done);

  [[nodiscard]] std::int64_t id() const { return id_; }
  [[nodiscard]] time_point safe_until() const { return safe_until_; }

  /// Puts the key unless it exists with a value that `may_replace` refuses. Gives that value, or
  /// nothing if the key is now this node's.
  using replace_rule = std::function<bool(const std::string& value)>;
  void take(const std::string& key, const std::string& value, replace_rule may_replace,
            etcd::handler<std::optional<std::string>> done);

  /// The same for a key that is no other node's. It is put again under each new lease.
  void post(const std::string& key, const std::string& value);

  void give_up(const std::string& key);

  /// It must hear of every change to its keys.
  void note(const etcd::entry& change);

private:
  struct attempt {
    etcd::entry wanted;
    replace_rule may_replace;
    etcd::handler<std::optional<std::string>> done;
  };

  void extend(time_point asked);
  void lapse();
  void try_to_take(const attempt& open, std::int64_t revision);
  void remove(const std::string& key, std::int64_t revision);
  void reconcile();

  etcd::client& store_;
  std::int64_t id_ = 0;
  bool is_revoked_ = false;
  /// Until when the node may rely on its keys.
  time_point safe_until_;
  std::set<std::string> wanted_;
  std::map<std::string, std::string> posted_;
  /// The revision of each key that etcd has under this lease, as far as the watch has told.
  std::map<std::string, std::int64_t> stored_;
};

} // namespace fleetgate::cluster
