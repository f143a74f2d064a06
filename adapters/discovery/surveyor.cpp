#include "adapters/discovery/surveyor.hpp"

#include "adapters/discovery/fleet_regions.hpp"
#include "adapters/discovery/peer_watch.hpp"
#include "adapters/discovery/watch_list.hpp"
#include "adapters/system/names.hpp"
#include "messages/login_messages.hpp"

#include <deque>

namespace fleetgate {
namespace discovery {
namespace {

constexpr const char* node_region_name = "node:fleet";
constexpr const char* sessions_region_name = "sessions:fleet";

std::string instance_region_name(const std::string& server) {
  return "instance:" + server;
}

std::string file_region_name(const std::string& file) {
  return "file:" + file;
}

class surveyor : public actor<surveyor, surveyor_handle> {
public:
  surveyor(birth origin, io_context& io, graph_handle graph, history_handle history)
    : actor(origin), out_{std::move(graph)}, history_(std::move(history)), watches_(io, out_),
      peers_(io, out_) {}

  void on(start_up /*order*/) { tell(history_, recall_regions{self()}); }

  /// All is reported as stale. The first survey then renews or drops what is the catalog's.
  void on(const regions_recalled& recalled) {
    has_recalled_ = true;
    for (const auto& [name, content, seen] : recalled.regions) {
      auto stale = *content;
      stale.turn_stale(seen);
      const bool is_pushed = name.starts_with(pushed_prefix);
      if (is_pushed || name.starts_with(discovery_prefix))
        stale.absence = "nothing was heard of it since the node started";
      if (!is_pushed)
        owned_.insert(name);
      out_.report(name, std::move(stale), {.linger = limits::recent_time});
    }
    for (auto& early : std::exchange(early_, {}))
      std::visit([this](auto& message) { receive(message); }, early);
  }

  void on(const fleet_surveyed& survey) {
    if (is_early(survey))
      return;
    supervisor_ = survey.supervisor;
    if (!survey.cluster.node.empty())
      gateway_ = node_id(node_type::gateway, survey.cluster.node);
    // A survey costs in proportion to the fleet, so a large one is surveyed more rarely.
    constexpr int servers_a_pause = 200;
    ask_at_ = now() + (limits::graph_pause * (1 + (std::ssize(survey.servers) / servers_a_pause)));
    wake_by(ask_at_);
    if (now() >= resync_at_) {
      resync_at_ = now() + limits::resync_pause;
      reported_.clear();
    }
    const bool is_new_catalog = survey.catalog != catalog_;
    if (is_new_catalog)
      adopt(survey.catalog);
    report_fleet(survey);
    if (is_new_catalog)
      drop_orphans();
  }

  void on(const graph_asked& asked) {
    if (!is_early(asked))
      tell(out_.graph, graph_asked{asked.caller, asked.query, asked.from, current_time()});
  }

  void on(const region_pushed& pushed) {
    if (is_early(pushed))
      return;
    const auto& [name, body] = pushed.order;
    region_reported report{.said = {std::string{pushed_prefix} + name}, .from = pushed.from};
    if (body) {
      const auto read = read_push(body->view());
      if (!read)
        return pushed.from.answer(read.error());
      report.said.content = std::make_shared<const region>(pushed_region(name, *read));
      report.policy.lifetime = read->lifetime;
    }
    report.said.seen = current_time();
    tell(out_.graph, std::move(report));
  }

  void on(wake_up /*notice*/) {
    const bool is_due = now() >= resync_at_;
    if (is_due || now() >= ask_at_) {
      ask_at_ = never;
      tell(supervisor_, want_survey{is_due});
    }
    if (!is_due)
      wake_by(std::min(ask_at_, resync_at_));
  }

  static void turn_down(const region_pushed& pushed, const failure& problem) {
    pushed.from.answer(problem);
  }

private:
  /// Keeps what comes before the history has answered.
  bool is_early(const auto& message) {
    if (!has_recalled_)
      early_.emplace_back(message);
    return !has_recalled_;
  }

  void adopt(const snapshot_ptr& catalog) {
    static const auto nothing = std::make_shared<const snapshot>();
    const auto before = std::exchange(catalog_, catalog);
    const auto& files_before = (before ? before : nothing)->inventories;
    tell(out_.graph, catalog_changed{catalog});
    auto guessed = std::exchange(guesses_, {});
    for (const auto& [id, server] : catalog->servers)
      if (!guesses_.insert(guessed.extract(server)).inserted)
        guesses_[server] = guess_hosts(server->entry.how);
    if (files_before == catalog->inventories)
      return;

    std::vector<host_port> hosts;
    for (const auto& [file, declared] : catalog->inventories) {
      if (const auto same = files_before.find(file);
          same == files_before.end() || same->second != declared)
        out_.report(file_region_name(file), declared_region(*declared));
      for (const auto& [id, entry] : *declared)
        if (auto where = host_of(entry.url.reveal()))
          hosts.push_back(std::move(*where));
    }
    peers_.know(std::move(hosts));
    watches_.follow(catalog->inventories);
  }

  void report_fleet(const fleet_surveyed& survey) {
    report_if_new(node_region_name, node_region(survey, gateway_));
    report_if_new(sessions_region_name,
                  sessions_region(survey, gateway_, std::exchange(sessions_, survey.sessions)),
                  limits::recent_time);
    std::map<std::string, watched_server> running;
    for (const auto& status : survey.servers) {
      const auto& id = status.server->id;
      const auto& guesses = guesses_.at(status.server);
      report_if_new(instance_region_name(id), instance_region(status, guesses, gateway_));
      if (const auto processes = survey.processes.find(id); processes != survey.processes.end()) {
        running[id].processes = processes->second;
        std::ranges::transform(guesses, std::back_inserter(running[id].named), &guess::where);
      }
    }
    peers_.watch(std::move(running));
  }

  void report_if_new(const std::string& name, region content, milliseconds linger = {}) {
    auto& last = reported_[name];
    if (last && *last == content)
      return;
    last = std::make_shared<const region>(std::move(content));
    out_.report(name, last, {limits::source_lifetime, linger});
  }

  /// Removes the regions of servers, files and sources that the catalog no longer has.
  void drop_orphans() {
    const auto watched = watches_.regions();
    std::set<std::string> wanted{watched.begin(), watched.end()};
    wanted.insert({node_region_name, sessions_region_name});
    for (const auto& [id, server] : catalog_->servers)
      wanted.insert({instance_region_name(id), peers_region(id)});
    for (const auto& [file, declared] : catalog_->inventories)
      wanted.insert(file_region_name(file));
    for (const auto& name : std::exchange(owned_, std::move(wanted))) {
      if (!owned_.contains(name)) {
        reported_.erase(name);
        out_.report(name, nullptr);
      }
    }
  }

  outlet out_;
  history_handle history_;
  supervisor_handle supervisor_;
  std::string gateway_ = node_id(node_type::gateway, machine_name());
  watch_list watches_;
  peer_watch peers_;

  bool has_recalled_ = false;
  std::deque<std::variant<fleet_surveyed, graph_asked, region_pushed>> early_;
  time_point ask_at_ = never;
  time_point resync_at_;

  snapshot_ptr catalog_;
  std::map<registration_ptr, std::vector<guess>> guesses_;
  std::map<std::string, session_count> sessions_;
  /// What it last said of the regions that it makes from each survey.
  std::map<std::string, region_ptr> reported_;
  /// All regions that there may be, but for pushed ones.
  std::set<std::string> owned_;
};

} // namespace
} // namespace discovery

surveyor_handle spawn_surveyor(loop& home, io_context& io, graph_handle graph,
                               history_handle history) {
  return spawn<discovery::surveyor>(home, io, std::move(graph), std::move(history));
}

} // namespace fleetgate
