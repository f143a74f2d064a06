#pragma once

#include "adapters/cluster/lease.hpp"
#include "adapters/etcd/follower.hpp"
#include "adapters/store/secret_box.hpp"
#include "messages/cluster.hpp"

#include <map>

namespace fleetgate::cluster {

/// Nodes send it to one another, with a member's `pass`.
inline constexpr std::string_view member_header = "Fleetgate-Member";

/// Another node.
struct member {
  std::string name;
  std::string url;
  network_origin origin;
  /// Proves to it, until it restarts, that the sender has the cluster's key.
  secret pass;
  /// Until when the log says no more of failing to reach it.
  time_point quiet_until;
};

struct identity {
  std::string name;
  std::string url;
  /// The digest of its owner's token.
  std::string owner;
  /// Stands for its data directory, so that it can have its name back at once after a crash.
  std::string home;
  std::string ca_file;
  seconds token_trust{};
};

/// This node's place in its cluster, and what it knows of the others. It lives on the served loop,
/// for as long as the node.
class membership {
public:
  membership(io_context& io, etcd::access to, secret_box box, identity self);

  /// `done` comes after the first attempt, and gets only a failure that no other would mend. The
  /// node tries on for as long as it runs.
  void join(std::function<void(std::optional<failure>)> done);

  /// Lets the others have its claims at once. Returns whether that is still under way.
  bool leave();

  [[nodiscard]] const std::string& name() const { return self_.name; }
  [[nodiscard]] const std::string& mark() const { return mark_; }
  [[nodiscard]] cluster_view view() const;

  /// By their marks, and without this node.
  [[nodiscard]] const std::map<std::string, member, std::less<>>& others() const { return others_; }
  [[nodiscard]] const member* find(std::string_view mark) const;
  [[nodiscard]] bool admits(std::string_view pass) const;

  /// The digests of all nodes' owners' tokens.
  [[nodiscard]] std::vector<std::string> owners() const;
  /// Whether it would have heard of a revocation not too long ago.
  [[nodiscard]] bool trusts_tokens() const { return trusts_tokens_; }

  /// Why the catalog lags behind etcd's, if it does.
  void note_catalog(std::optional<failure> problem);

  /// Takes a key for this node. Gives the name of the node that has it, if that is another.
  void claim(const std::string& key, etcd::handler<std::optional<std::string>> done);

  /// Logs that a request did not reach a member, at most once in a lease's time.
  void note_unreachable(std::string_view mark, std::string_view cause);

  [[nodiscard]] etcd::client& store() { return store_; }
  [[nodiscard]] lease& keys() { return lease_; }
  [[nodiscard]] const secret_box& box() const { return box_; }
  [[nodiscard]] http::client& connections() const { return *connections_; }

  /// Each is optional, and all must be given before `join`.
  struct listener {
    std::function<void(const std::vector<etcd::entry>&)> on_changes;
    std::function<void()> on_view;
  };
  void listen(listener added) { listeners_.push_back(std::move(added)); }

  /// Hears of changes to `owners` and `trusts_tokens`.
  std::function<void()> on_access;
  /// Hears that another node has taken the name while this one was out of touch.
  std::function<void()> on_ousted;

private:
  using step_handler = std::function<void(std::optional<failure>)>;

  void beat();
  void enrol(const step_handler& done);
  void announce_owner(const step_handler& done);
  void end_beat(time_point began, std::optional<failure> problem);
  void on_changes(const std::vector<etcd::entry>& changes);
  void note_member(const etcd::entry& change);
  void note_owner(const etcd::entry& change);
  void set_trust(bool trusts);
  void announce_view();

  etcd::client store_;
  secret_box box_;
  identity self_;
  std::string mark_;
  /// New with each start.
  std::string incarnation_;
  std::shared_ptr<http::client> connections_;
  lease lease_;
  etcd::follower watch_;
  std::vector<listener> listeners_;

  std::map<std::string, member, std::less<>> others_;
  std::map<std::string, std::string> owners_;
  /// The lease under which its own record stands.
  std::int64_t enrolled_ = 0;
  step_handler on_joined_;
  std::optional<failure> etcd_problem_;
  std::optional<failure> catalog_problem_;
  cluster_view announced_;
  time_point heard_;
  /// Whether the watch was open at the last heartbeat.
  bool is_watching_ = false;
  bool trusts_tokens_ = false;
  enum class stage : std::uint8_t { member, leaving, gone } stage_ = stage::member;
};

} // namespace fleetgate::cluster
