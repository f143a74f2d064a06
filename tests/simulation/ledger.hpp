#pragma once

#include "messages/catalog.hpp"

#include <caf/actor_addr.hpp>
#include <fmt/format.h>

#include <map>
#include <set>
#include <string>
#include <vector>

namespace fleetgate::simulation {

/// What the outside world has seen, and the first rule that the node has broken.
class ledger {
public:
  [[nodiscard]] bool is_sound() const { return violation_.empty(); }
  [[nodiscard]] const std::string& violation() const { return violation_; }

  template <class... Arguments>
  bool expect(bool holds, fmt::format_string<const Arguments&...> otherwise,
              const Arguments&... arguments) {
    if (!holds && is_sound())
      violation_ = fmt::format(otherwise, arguments...);
    return holds;
  }

  /// Each call has a tag of its own. A retry that brings input is another `round` of it.
  void on_delivered(const std::string& tag, bool is_later_round);
  void on_denied_delivery(const std::string& tag);

  void on_acknowledged(const snapshot& catalog);
  void on_served(const generation_stamp& stamp);
  /// A list must be all of one acknowledged generation.
  void on_listed(const std::set<std::string>& tools);

  /// These must be gone once the node has stopped.
  void track(caf::actor_addr actor) { actors_.insert(std::move(actor)); }
  void track(const snapshot_ptr& catalog) { snapshots_.push_back(catalog); }
  void expect_nothing_left();

  /// What has happened, by name, so that a run can show that its checks had something to check.
  std::map<std::string, std::size_t> counts;

private:
  struct generation {
    generation_stamp stamp;
    /// For each server, the tools in each of its scopes.
    std::map<std::string, std::set<std::set<std::string>>> tools;
  };

  std::string violation_;
  std::set<std::pair<std::string, bool>> delivered_;
  std::set<std::string> denied_;
  std::vector<generation> acknowledged_;
  std::set<caf::actor_addr> actors_;
  std::vector<std::weak_ptr<const snapshot>> snapshots_;
};

} // namespace fleetgate::simulation
