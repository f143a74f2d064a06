#pragma once

#include "adapters/oauth/challenge.hpp"
#include "adapters/oauth/provider_line.hpp"

#include <functional>
#include <set>
#include <string>

namespace fleetgate::oauth {

/// The authorization server that guards one MCP server, as their metadata has it.
struct authority {
  /// What tokens are asked for: RFC 8707's `resource`.
  std::string resource;
  /// What that needs, unless a challenge says otherwise.
  scope_set resource_scopes;

  std::string issuer;
  std::string authorization_endpoint;
  std::string token_endpoint;
  std::string registration_endpoint;
  std::string revocation_endpoint;
  std::set<std::string> auth_methods;
  scope_set scopes;
  bool has_pkce = false;
  /// Its answers have RFC 9207's `iss`.
  bool names_itself = false;
  bool takes_client_documents = false;
};

/// Reads the server's metadata, and then its provider's. Gives `not-found` if it has none.
void discover(provider_line line, const challenge& asked,
              std::function<void(outcome<authority>)> done);

/// Whether a token for `resource` is one for the server at `url`: the same origin, and a path at
/// or above its own.
bool is_resource_of(const std::string& resource, const std::string& url);

} // namespace fleetgate::oauth
