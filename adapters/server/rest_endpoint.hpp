#pragma once

#include "adapters/http/parser.hpp"
#include "adapters/server/authenticator.hpp"
#include "adapters/server/gate.hpp"
#include "adapters/server/intent.hpp"
#include "adapters/server/response.hpp"

namespace fleetgate {

/// `/api/...`, as docs/rest.md describes it.
intent::any read_rest_request(const http::head& request, const std::string& body, gate& node,
                              const proof& proved, response& reply);

/// `/readyz`.
intent::control ask_readiness(bool takes_tokens);

} // namespace fleetgate
