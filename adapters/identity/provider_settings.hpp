#pragma once

#include <string>
#include <vector>

namespace fleetgate {

/// The OpenID provider whose access tokens the node takes.
struct provider_settings {
  /// Empty for none.
  std::string issuer;
  /// A token must name one of these. If empty, the node's own `/mcp` address.
  std::vector<std::string> audiences;
  std::string subject_claim = "sub";
  std::vector<std::string> group_claims{"groups"};
  /// What clients are told to ask for.
  std::vector<std::string> scopes;
  std::string ca_file;
  /// The client as which the dashboard signs its users in. Empty for none.
  std::string client_id;
  std::string client_secret_file;
};

} // namespace fleetgate
