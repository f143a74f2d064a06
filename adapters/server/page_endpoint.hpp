#pragma once

#include "adapters/server/gate.hpp"
#include "adapters/server/intent.hpp"
#include "adapters/server/response.hpp"

/// What a browser gets without a token: the dashboard's files, and the ways to sign in.
namespace fleetgate {

inline constexpr std::string_view sign_in_callback = "/sign-in/callback";

bool is_page_path(std::string_view path);

intent::any read_page_request(const http::head& request, const std::string& body, gate& node,
                              response& reply);

/// The address that signs a browser in, once.
std::string make_sign_in_link(gate& node, const proof& proved, std::string_view browser = {});

} // namespace fleetgate
