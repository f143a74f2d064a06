#pragma once

#include "adapters/io/channel.hpp"

#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace fleetgate::http {

/// A client's end. It closes, and calls no handler any more, when it is dropped.
class websocket {
public:
  virtual ~websocket() = default;

  /// Only once a message has come.
  virtual void send(std::string_view text) = 0;
};

struct websocket_order {
  /// A valid one, with http or https.
  std::string url;
  std::string ca_file;
  std::size_t most_message_bytes = 0;
  std::function<void(std::string_view text)> on_message;
  /// `status` is that of an HTTP answer in the place of the handshake, or 0.
  std::function<void(const std::string& cause, int status)> on_end;
};

std::shared_ptr<websocket> open_websocket(io_context& io, websocket_order order);

} // namespace fleetgate::http
