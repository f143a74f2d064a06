#pragma once

#include "adapters/http/parser.hpp"
#include "adapters/server/intent.hpp"
#include "adapters/server/response.hpp"

/// The routes that browsers and providers come to when a user logs in to a server. They take no
/// token: a link or a `state` is the proof.
namespace fleetgate {

intent::any read_visit(const http::head& request, const std::string& body,
                       const std::string& public_url, response& reply);

oauth::visit visit_in(const http::head& request, const std::string& body);

void send_page(response& reply, const oauth::page& shown);

} // namespace fleetgate
