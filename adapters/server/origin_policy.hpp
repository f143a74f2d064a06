#pragma once

#include "messages/failure.hpp"

#include <string>
#include <string_view>

namespace fleetgate {

/// Keeps web pages out. A page on any site can make a browser call a port on loopback, directly or
/// by pointing its own name there; the first shows in `Origin`, and the second in `Host`.
class origin_policy {
public:
  /// `public_url` may be empty.
  static outcome<origin_policy> make(const std::string& public_url);

  /// Empty without a public URL.
  [[nodiscard]] const std::string& public_origin() const { return public_origin_; }

  [[nodiscard]] bool allows_host(std::string_view host) const;
  [[nodiscard]] bool allows_origin(std::string_view origin) const;

private:
  std::string public_host_;
  std::string public_origin_;
  /// Nearly every request has the same `Host` as the one before, and parsing it shows in profiles.
  mutable std::string last_allowed_host_ = "localhost";
};

} // namespace fleetgate
