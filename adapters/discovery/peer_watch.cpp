#include "adapters/discovery/peer_watch.hpp"

#include "adapters/io/dial.hpp"
#include "adapters/system/connections.hpp"

#include <algorithm>

namespace fleetgate::discovery {

class peer_watch::sampler {
public:
  /// By server id.
  std::map<std::string, std::set<host_port>> seen;
  std::chrono::nanoseconds cost{};

  void run(io_context& io, const std::map<std::string, watched_server>& servers,
           const std::vector<host_port>& declared) {
    const auto began = thread_time();
    seen.clear();
    table_.reset();
    lookups_.clear();
    const auto before = std::exchange(peers_, {});
    for (const auto& [id, server] : servers) {
      for (const auto process : server.processes) {
        const auto sockets = sockets_beside(process);
        for (const auto socket : sockets) {
          if (const auto known = before.find(socket); known != before.end())
            peers_.insert(*known);
          else
            look_up(io, socket, sockets, {&server.named, &declared});
          if (const auto peer = peers_.find(socket);
              peer != peers_.end() && peer->second && seen[id].size() < limits::kept_peers)
            seen[id].insert(peer->second.value());
        }
      }
    }
    cost = thread_time() - began;
  }

private:
  using name_lists = std::initializer_list<const std::vector<host_port>*>;

  /// The table costs more than all else, so it is read only for a socket that is new.
  void look_up(io_context& io, socket_inode socket, const std::set<socket_inode>& own,
               name_lists names) {
    if (!table_)
      table_ = outgoing_connections();
    const auto found = table_->find(socket);
    if (found == table_->end() || own.contains(found->second.listener))
      peers_[socket] = std::nullopt;
    else if (found->second.is_established)
      peers_[socket] = name_for(io, {found->second.address, found->second.port}, names);
  }

  /// It asks only for names that the user has written, and never for the name of an address.
  host_port name_for(io_context& io, const host_port& peer, name_lists names) {
    for (const auto* const list : names) {
      for (const auto& named : *list) {
        if ((named.port != peer.port && named.port != 0) ||
            peer.address().starts_with("localhost:"))
          continue;
        if (!lookups_.contains(named.host) && lookups_.size() < limits::kept_peers)
          lookups_[named.host] = resolve(io, named.host);
        if (const auto found = lookups_.find(named.host);
            found != lookups_.end() && std::ranges::count(found->second, peer.host) > 0)
          return named;
      }
    }
    return peer;
  }

  /// Nothing for a socket that is no outgoing connection.
  std::unordered_map<socket_inode, std::optional<host_port>> peers_;
  std::optional<std::unordered_map<socket_inode, tcp_connection>> table_;
  std::map<std::string, std::vector<std::string>> lookups_;
};

peer_watch::peer_watch(io_context& io, outlet out)
  : io_(io), out_(std::move(out)), sampler_(std::make_shared<sampler>()) {
  know({});
}

void peer_watch::watch(std::map<std::string, watched_server> servers) {
  servers_ = std::move(servers);
  std::erase_if(connected_, [&](const std::string& server) {
    if (!servers_.contains(server))
      report(server, {});
    return !servers_.contains(server);
  });
  if (!is_planned_)
    plan(limits::peer_pause);
}

void peer_watch::know(std::vector<host_port> declared) {
  declared_ = std::make_shared<const std::vector<host_port>>(std::move(declared));
}

void peer_watch::plan(milliseconds pause) {
  is_planned_ = !servers_.empty();
  if (is_planned_)
    after(io_, pause, [this] { sample(); });
}

/// Sampling keeps to its share of a core, but may run ahead of it for a while after a quiet time.
milliseconds peer_watch::pause_after(std::chrono::nanoseconds cost) {
  constexpr seconds credit{180};
  const auto now = std::chrono::steady_clock::now();
  paid_until_ = std::max(paid_until_, now) + (cost * limits::peer_sampling_share);
  return std::max<milliseconds>(limits::peer_pause,
                                std::chrono::ceil<milliseconds>(paid_until_ - now - credit));
}

void peer_watch::sample() {
  offload(
      io_,
      [&io = io_, work = sampler_, servers = servers_, declared = declared_] {
        work->run(io, servers, *declared);
      },
      [this] {
        for (const auto& [id, server] : servers_) {
          const auto& peers = sampler_->seen[id];
          if (connected_.erase(id) > 0 || !peers.empty())
            report(id, peers);
          if (!peers.empty())
            connected_.insert(id);
        }
        plan(pause_after(sampler_->cost));
      });
}

/// The region's group adds to the confidence with each report, and keeps the peers that have gone.
void peer_watch::report(const std::string& server, const std::set<host_port>& peers) const {
  constexpr double first_confidence = 0.3;
  const grounds basis{graph_source::observed, "a connection was seen", first_confidence, true};
  region content;
  for (const auto& peer : peers) {
    content.nodes.push_back({.id = peer.service_id(),
                             .basis = basis,
                             .health = health_state::healthy,
                             .addresses = {peer.address()}});
    content.edges.push_back({node_id(node_type::instance, server), peer.service_id(), basis});
  }
  out_.report(peers_region(server), std::move(content), {.linger = limits::recent_time});
}

} // namespace fleetgate::discovery
