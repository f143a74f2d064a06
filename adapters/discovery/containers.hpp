#pragma once

#include "messages/graph.hpp"

#include <boost/json/fwd.hpp>

namespace fleetgate::discovery {

/// The region for an answer to Docker's `GET /containers/json`. `engine` is the id of the engine's
/// node, and `host` where it publishes ports.
region containers_region(const boost::json::array& containers, const std::string& engine,
                         const std::string& host);

} // namespace fleetgate::discovery
