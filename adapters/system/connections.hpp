#pragma once

#include <chrono>
#include <cstdint>
#include <set>
#include <string>
#include <unordered_map>

/// Whom processes are connected to, from /proc. Every call may block.
namespace fleetgate {

using socket_inode = std::uint64_t;

/// The TCP sockets of all that runs under the keeper of this server.
std::set<socket_inode> sockets_beside(int server);

struct tcp_connection {
  /// The peer's.
  std::string address;
  std::uint16_t port = 0;
  /// The socket that listens there, if the peer is this machine's loopback.
  socket_inode listener = 0;
  /// Otherwise it is still being made.
  bool is_established = false;
};

/// The connections that this machine has opened, and not those that it has accepted.
std::unordered_map<socket_inode, tcp_connection> outgoing_connections();

/// How much processor time this thread has used.
std::chrono::nanoseconds thread_time();

} // namespace fleetgate
