#pragma once

#include "adapters/io/channel.hpp"
#include "adapters/io/seating.hpp"
#include "messages/failure.hpp"

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>

namespace fleetgate {

/// Accepts connections until it is closed.
class listener {
public:
  /// The owner's Unix socket is never full, so its clients have no seat.
  using handler = std::function<void(channel_ptr, seat_ptr)>;

  virtual ~listener() = default;

  /// Until then, clients wait in the kernel's queue.
  virtual void accept(handler on_connection) = 0;
  virtual void close() = 0;
};

struct tcp_listener {
  std::shared_ptr<listener> acceptor;
  /// As it stands in a URL, with the port that the system chose for port 0.
  std::string address;
  bool is_loopback = false;
};

/// PEM files. With no certificate, a listener speaks plain TCP.
struct tls_files {
  std::string certificate;
  std::string key;
};

/// `address` is HOST:PORT.
outcome<tcp_listener> listen_on_tcp(io_context& io, const std::string& address,
                                    const tls_files& tls, seating& seats);

outcome<std::shared_ptr<listener>> listen_on_path(io_context& io,
                                                  const std::filesystem::path& path);

} // namespace fleetgate
