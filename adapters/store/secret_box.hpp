#pragma once

#include "messages/failure.hpp"
#include "messages/secret.hpp"

#include <filesystem>
#include <optional>
#include <string>

namespace fleetgate {

/// Encrypts with AES-256-GCM under the node's key.
class secret_box {
public:
  /// Reads a key of 32 bytes in base64.
  static outcome<secret_box> load(const std::filesystem::path& key_file);

  /// Nothing unless it is 32 bytes.
  static std::optional<secret_box> from_base64_key(const secret& text);

  static std::optional<failure> create_key(const std::filesystem::path& key_file);

  /// Base64 of nonce, ciphertext and tag. It opens only under the same `label`, so that one
  /// record's secrets cannot be moved to another.
  [[nodiscard]] std::string seal(const secret& plain, std::string_view label) const;

  [[nodiscard]] std::optional<secret> open(std::string_view sealed, std::string_view label) const;

private:
  explicit secret_box(secret key) : key_(std::move(key)) {}

  secret key_;
};

} // namespace fleetgate
