#pragma once

#include "adapters/http/parser.hpp"
#include "adapters/server/authenticator.hpp"
#include "adapters/server/intent.hpp"
#include "adapters/server/response.hpp"
#include "adapters/system/data_directory.hpp"

namespace fleetgate {

/// `/api/...`, as docs/rest.md describes it.
intent::any read_rest_request(const http::head& request, const std::string& body,
                              const data_directory& files, const proof& proved, response& reply);

/// `/readyz`.
intent::control ask_readiness();

} // namespace fleetgate
