#pragma once

#include "adapters/http/client.hpp"
#include "adapters/http/sse_parser.hpp"
#include "adapters/io/byte_budget.hpp"
#include "adapters/links/remote_endpoint.hpp"
#include "adapters/oauth/login_desk.hpp"
#include "messages/link_messages.hpp"

#include <map>
#include <memory>
#include <optional>
#include <string>

namespace fleetgate {

/// What an HTTP link shares with its transfers.
struct upstream_session {
  remote_endpoint endpoint;
  std::shared_ptr<http::client> client;
  /// Null once the link has closed.
  child_handle child;
  oauth::login_desk& logins;
  /// Null if the server has credentials of its own.
  oauth::account_ptr user;
  /// The last token that the child has been told of.
  oauth::bearer_ptr token;
  /// The server's `Mcp-Session-Id`, if it gave one.
  std::string id;
  std::optional<protocol_version> version;
  /// Set for a server of the HTTP+SSE transport, which takes messages here and answers on a stream.
  std::optional<remote_endpoint> message_endpoint;
  std::map<std::uint64_t, std::weak_ptr<http::transfer>> transfers;

  /// For the next request.
  const oauth::bearer_ptr& current_token();

  /// Whether a login, or a newer token, might change this answer.
  [[nodiscard]] bool may_mend(int status) const { return user && (status == 401 || status == 403); }

  /// Whether there is room for so much of a message that is arriving.
  bool hold(byte_budget::share& held, std::size_t bytes) const;

  void abort(std::uint64_t transfer);
  void abort_all();

  /// Aborts all, and sends the link's last message.
  void close(std::string cause);
};

inline std::string crowded_message() {
  return "sent a large message while too many others were arriving; there may be room later";
}

using upstream_session_ptr = std::shared_ptr<upstream_session>;

/// Sends `message` by this HTTP method. The child hears exactly one outcome: the answer,
/// `transfer_accepted` for a message that has none, or `transfer_failed`. A stream that was
/// accepted fails when it ends.
void begin_transfer(const upstream_session_ptr& session, std::string_view method,
                    to_server message);

} // namespace fleetgate
