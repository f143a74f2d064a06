#pragma once

#include <boost/json/value.hpp>

#include <optional>
#include <string>
#include <vector>

namespace fleetgate {

struct signing_key {
  /// Its `kid`, which may be empty.
  std::string id;
  /// The algorithms that it may verify. None is symmetric, so a public key cannot serve as a
  /// secret.
  std::vector<std::string> algorithms;
  std::string jwk;

  /// The payload of a JWS in compact form, if this key has signed it.
  [[nodiscard]] std::optional<std::string> verify(const std::string& token) const;

  bool operator==(const signing_key&) const = default;
};

/// The RSA keys of at least 2048 bits, and the EC keys, that a JWK set has for signatures.
std::vector<signing_key> read_key_set(const boost::json::value& set);

} // namespace fleetgate
