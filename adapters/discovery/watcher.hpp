#pragma once

#include "adapters/discovery/outlet.hpp"
#include "adapters/http/client.hpp"
#include "messages/inventory.hpp"

#include <memory>

namespace fleetgate::discovery {

struct watch_setup {
  /// The node that declares it.
  std::string id;
  watch_order order;
  /// Another Home Assistant comes before it, and may have devices of the same names.
  bool qualifies_names = false;

  bool operator==(const watch_setup&) const = default;
};

/// Keeps in contact with one thing that a fleet file names, for as long as it is held.
class watcher : public std::enable_shared_from_this<watcher> {
public:
  watcher(watch_setup setup, http::client& connections, outlet out)
    : setup_(std::move(setup)), connections_(connections), out_(std::move(out)) {}
  virtual ~watcher() = default;

  [[nodiscard]] const watch_setup& setup() const { return setup_; }
  void begin_after(milliseconds delay);

protected:
  virtual void begin() = 0;
  virtual void disconnect() {}

  [[nodiscard]] http::client& connections() const { return connections_; }

  /// Makes a callback that does nothing once this attempt, or this watcher, has ended.
  template <class Work>
  auto later(Work&& work) {
    return [this, alive = weak_from_this(), attempt = attempt_,
            work = std::forward<Work>(work)](auto&&... results) {
      if (const auto held = alive.lock(); held && attempt == attempt_)
        work(std::forward<decltype(results)>(results)...);
    };
  }

  void wait(milliseconds delay, std::function<void()> work);

  /// The health of the node itself.
  void report_health(health_state health, std::string evidence, milliseconds lifetime) const;

  /// What a source has found. That also shows it to be healthy.
  void report_found(region content);

  /// Ends this attempt, and begins the next after `pause`.
  void give_up(const std::string& cause, health_state health = health_state::down,
               milliseconds pause = limits::source_retry);

private:
  [[nodiscard]] node_claim own_node() const;

  watch_setup setup_;
  http::client& connections_;
  outlet out_;
  std::uint64_t attempt_ = 0;
  std::string reported_absence_;
};

using watcher_ptr = std::shared_ptr<watcher>;

watcher_ptr watch_health(watch_setup setup, http::client& connections, outlet out);
watcher_ptr watch_docker(watch_setup setup, http::client& connections, outlet out);
watcher_ptr watch_home_assistant(watch_setup setup, http::client& connections, outlet out);

} // namespace fleetgate::discovery
