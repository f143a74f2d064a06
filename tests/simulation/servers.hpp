#pragma once

#include "messages/link_messages.hpp"
#include "tests/simulation/world.hpp"

#include <list>

namespace fleetgate::simulation {

/// Stands in every entry, and servers repeat it, so that a trace has something to hide.
inline constexpr std::string_view server_secret = "sk-simulated-0123456789";

/// All servers of a run, and the connector that reaches them. A server lists `call`, whose answer
/// repeats its tag, and two tools that are named after its present version.
class servers {
public:
  explicit servers(world& outside);

  static constexpr std::array names{"alpha", "beta", "gamma"};

  /// With settings that the seed chooses anew.
  server_entry entry_of(const std::string& name);
  [[nodiscard]] std::set<std::string> tools_of(const std::string& name) const;
  [[nodiscard]] std::size_t running() const { return links_.size(); }

  void on(const open_link& order);
  static void on(const check_launcher& /*order*/) {}

  void change_lists(const std::string& name);
  void crash_one();
  /// A process then hangs until it is ended, and a remote server until the faults stop.
  void hang_one();

private:
  struct server {
    bool is_modern = false;
    bool is_remote = false;
    int version = 0;
  };
  class link;

  world& outside_;
  std::map<std::string, server> servers_;
  std::list<std::shared_ptr<link>> links_;
};

} // namespace fleetgate::simulation
