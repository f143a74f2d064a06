#pragma once

#include "adapters/io/channel.hpp"
#include "messages/failure.hpp"

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace fleetgate {

struct network_origin {
  /// A name, or an address without brackets.
  std::string host;
  std::uint16_t port = 0;
  bool uses_tls = false;
  /// The authorities to trust, in place of the system's.
  std::string ca_file;
  /// Whether to refuse a name that leads to any but public addresses. The connection goes to the
  /// very addresses that were checked, so a name cannot change its mind in between.
  bool public_only = false;
  /// If set, the connection goes to this Unix socket instead.
  std::string socket;

  auto operator<=>(const network_origin&) const = default;
};

/// Resolves, connects, and with TLS verifies the certificate and its name against the system's
/// authorities, or those in SSL_CERT_FILE. A failure's message is the cause alone.
void dial(io_context& io, network_origin target, std::function<void(outcome<channel_ptr>)> done);

/// The addresses of a name, as text. It blocks.
std::vector<std::string> resolve(io_context& io, const std::string& host);

} // namespace fleetgate
