#pragma once

#include "adapters/identity/jwt_check.hpp"
#include "messages/caller.hpp"
#include "messages/profile.hpp"

#include <chrono>
#include <optional>

namespace fleetgate {

/// What an `Authorization` header proves.
struct proof {
  std::optional<verified_caller> caller;
  std::chrono::sys_seconds expires = std::chrono::sys_seconds::max();
  /// Why there is no caller.
  jwt_refusal refusal{"is not known"};

  // Of the caller's access, what is checked with each request.
  bool is_granted = false;
  control_role role = control_role::none;
  std::size_t calls_per_minute = 0;
};

} // namespace fleetgate
