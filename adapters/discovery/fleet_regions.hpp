#pragma once

#include "adapters/config/inventory_form.hpp"
#include "adapters/discovery/addresses.hpp"
#include "messages/graph_messages.hpp"

/// The regions that need no contact with anything.
namespace fleetgate::discovery {

/// The gateway and the agents.
region node_region(const fleet_surveyed& survey, const std::string& gateway);

/// An edge for each agent that has a session, or has had one since `before`.
region sessions_region(const fleet_surveyed& survey, const std::string& gateway,
                       const std::map<std::string, session_count>& before);

region instance_region(const server_status& status, const std::vector<guess>& guesses,
                       const std::string& gateway);

region declared_region(const inventory& declared);
region pushed_region(const std::string& name, const pushed_inventory& pushed);

} // namespace fleetgate::discovery
