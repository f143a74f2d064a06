#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace fleetgate {

/// The SHA-256 of `data`, in lower-case hexadecimal.
std::string sha256(std::string_view data);

/// Its bytes. Only for the WebSocket handshake, which prescribes it.
std::string sha1(std::string_view data);

std::string to_hex(std::string_view data);

std::string to_base64(std::string_view data);

/// Takes only the padded form that `to_base64` writes.
std::optional<std::string> from_base64(std::string_view text);

/// The form without padding that JWTs and PKCE use.
std::string to_base64url(std::string_view data);
std::optional<std::string> from_base64url(std::string text);

} // namespace fleetgate
