#pragma once

#include "adapters/identity/provider_settings.hpp"
#include "adapters/identity/signing_keys.hpp"

#include <boost/system/result.hpp>

#include <chrono>
#include <span>

namespace fleetgate {

struct jwt_identity {
  std::string subject;
  /// Sorted.
  std::vector<std::string> groups;
  std::chrono::sys_seconds expires;
};

struct jwt_refusal {
  /// Follows "The token". It quotes nothing from it.
  std::string_view cause;
  /// The provider may have a new key that would verify it.
  bool lacks_key = false;
};

/// Checks an access token's algorithm, signature, issuer, audience and times.
boost::system::result<jwt_identity, jwt_refusal> check_jwt(const std::string& token,
                                                           std::span<const signing_key> keys,
                                                           const provider_settings& provider,
                                                           std::chrono::sys_seconds now);

} // namespace fleetgate
