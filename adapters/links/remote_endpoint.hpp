#pragma once

#include "adapters/io/dial.hpp"
#include "messages/bytes.hpp"
#include "messages/link_messages.hpp"

#include <string>

namespace fleetgate {

/// Where a remote server is, and how requests to it are written.
class remote_endpoint {
public:
  /// `launch` has passed `check_entry`.
  explicit remote_endpoint(const remote_launch& launch);

  [[nodiscard]] const network_origin& origin() const { return origin_; }
  /// The host and port, which are no secret.
  [[nodiscard]] const std::string& authority() const { return authority_; }

  /// Moves to a redirect's location, unless that would carry the credentials to another origin.
  bool follow(std::string_view location);

  /// `message` is the body of a POST; for other methods only its version is used. `bearer`
  /// may be null.
  void write_request(splice& out, std::string_view method, const to_server& message,
                     std::string_view session, std::string_view last_event,
                     const secret* bearer) const;

private:
  network_origin origin_;
  std::string authority_;
  secret target_;
  /// The lines that every request has.
  secret headers_;
};

} // namespace fleetgate
