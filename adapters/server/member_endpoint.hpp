#pragma once

#include "adapters/http/parser.hpp"
#include "adapters/server/intent.hpp"
#include "adapters/server/response.hpp"

namespace fleetgate {

/// Reads a request under `/cluster/`, which has proved to be another node's.
intent::any read_member_request(const http::head& request, const std::string& body,
                                response& reply);

} // namespace fleetgate
