#pragma once

#include "adapters/oauth/vault.hpp"

#include <cstdint>

namespace fleetgate::oauth {

/// A server's 401 or 403.
struct server_refusal {
  int status = 0;
  challenge asked;
  /// What the request had.
  bearer_ptr token;
  /// The request had already been sent again with a newer token.
  bool is_repeated = false;
};

enum class remedy : std::uint8_t {
  /// A newer token has come meanwhile.
  resend,
  renew,
  ask_user,
  /// Even a new token was refused, so renewing again would be a loop.
  stop_renewing,
  /// No token would do.
  none,
  /// All scopes that it wants have been asked for.
  none_left,
};

/// What to do about a refusal.
remedy remedy_for(const server_refusal& refused, const account& user);

} // namespace fleetgate::oauth
