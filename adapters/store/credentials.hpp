#pragma once

#include "adapters/system/wall_clock.hpp"
#include "messages/registration.hpp"

#include <optional>
#include <set>
#include <string>

namespace fleetgate {

/// The node as one provider knows it.
struct oauth_client {
  std::string issuer;
  std::string token_endpoint;
  std::string revocation_endpoint;
  std::string id;
  /// Empty for an entry's own client, whose secret may change without ending its grants.
  secret password;
  /// "none", "client_secret_basic" or "client_secret_post".
  std::string auth_method;
};

struct oauth_grant {
  oauth_client client;
  std::string resource;
  /// Those that were asked for.
  std::set<std::string> scopes;
  secret access_token;
  secret refresh_token;
  wall_time renew_at = wall_time::max();
  wall_time expires = wall_time::max();
};

/// What one principal has for one server. Under no principal stands what is the server's own.
struct credentials {
  /// Says what they were given for, and to whom. If the entry comes to mean another server, or the
  /// principal another token, they go.
  std::string binding;
  std::optional<oauth_grant> grant;
  /// The values of `${user:NAME}`.
  secret_map secrets;
  /// The one provider that may see the entry's client: the first that the server named.
  std::string issuer;
  /// Is new with each login, by which other nodes tell one from a renewal.
  std::string nonce;

  [[nodiscard]] bool empty() const { return !grant && secrets.empty() && issuer.empty(); }
};

} // namespace fleetgate
