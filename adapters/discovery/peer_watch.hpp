#pragma once

#include "adapters/discovery/addresses.hpp"
#include "adapters/discovery/outlet.hpp"
#include "adapters/io/channel.hpp"

#include <map>
#include <memory>
#include <set>

namespace fleetgate::discovery {

struct watched_server {
  std::vector<int> processes;
  /// The hosts that its entry names.
  std::vector<host_port> named;
};

/// Samples the TCP connections of running servers. It must outlive its loop's work.
class peer_watch {
public:
  peer_watch(io_context& io, outlet out);

  /// By server id.
  void watch(std::map<std::string, watched_server> servers);

  /// The hosts that fleet files name.
  void know(std::vector<host_port> declared);

private:
  class sampler;

  void plan(milliseconds pause);
  milliseconds pause_after(std::chrono::nanoseconds cost);
  void sample();
  void report(const std::string& server, const std::set<host_port>& peers) const;

  io_context& io_;
  outlet out_;
  std::map<std::string, watched_server> servers_;
  std::shared_ptr<const std::vector<host_port>> declared_;
  /// One sample at a time uses it, on a thread of its own.
  std::shared_ptr<sampler> sampler_;
  /// The servers whose last report had a peer.
  std::set<std::string> connected_;
  time_point paid_until_;
  bool is_planned_ = false;
};

} // namespace fleetgate::discovery
