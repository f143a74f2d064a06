#pragma once

#include "messages/registration.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// Takes hosts and ports out of text that may hold secrets, and nothing else.
namespace fleetgate::discovery {

struct host_port {
  /// In lower case, and an IPv6 address without brackets.
  std::string host;
  /// 0 if it is not known.
  std::uint16_t port = 0;

  /// The same for all spellings of this machine.
  [[nodiscard]] std::string address() const;

  /// The id of a service of which nothing else is known.
  [[nodiscard]] std::string service_id() const;

  auto operator<=>(const host_port&) const = default;
};

/// From a URL of any scheme, or `HOST:PORT`. Nothing if the host could be a part of a password.
std::optional<host_port> host_of(std::string_view url);

/// Whether this is a web address with a path, and so may be one of many things at its host.
bool names_a_path(std::string_view url);

struct guess {
  host_port where;
  std::string evidence;
  double confidence;
};

/// The hosts that a server's entry names, each once.
std::vector<guess> guess_hosts(const launch& how);

/// A label that is printable and short, with URLs cut down to their hosts, and without what looks
/// like `user:password@` or `token=VALUE`.
std::string public_label(std::string_view text);

} // namespace fleetgate::discovery
