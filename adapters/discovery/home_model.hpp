#pragma once

#include "messages/graph.hpp"

#include <boost/json/fwd.hpp>

#include <string>
#include <unordered_map>
#include <vector>

namespace fleetgate::discovery {

/// What Home Assistant has said of itself. Each list comes as its WebSocket API gives it.
class home_model {
public:
  void set_integrations(const boost::json::array& entries);
  void set_devices(const boost::json::array& devices);
  void set_entities(const boost::json::array& entities);
  void set_states(const boost::json::array& states);

  /// Takes the `data` of a `state_changed`. Returns whether a device's health may have changed.
  bool change_state(const boost::json::value& change);

  /// `home` is the id of its own node. `device_prefix` begins each device's name.
  [[nodiscard]] region to_region(const std::string& home, const std::string& device_prefix) const;

private:
  struct integration {
    std::string id;
    std::string domain;
    std::string title;
    std::string state;
  };

  struct device {
    std::string id;
    std::string name;
    std::string hub;
    std::vector<std::string> integrations;
  };

  std::vector<integration> integrations_;
  std::vector<device> devices_;
  /// By entity.
  std::unordered_map<std::string, std::string> device_of_;
  std::unordered_map<std::string, bool> is_available_;
};

} // namespace fleetgate::discovery
