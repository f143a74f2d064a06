#pragma once

#include <boost/asio/awaitable.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/status.hpp>
#include <boost/beast/http/verb.hpp>

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

namespace fleetgate::bench {

/// What the benchmark needs of a request or a response.
struct http_message {
  boost::beast::http::verb method = {};
  boost::beast::http::status status = {};
  std::string session_id;
  bool is_event_stream = false;
  std::string body;
};

/// Either end of a keep-alive connection. Each operation throws `boost::system::system_error` if
/// the peer has left or sent bad HTTP.
class http_connection {
public:
  explicit http_connection(boost::asio::ip::tcp::socket socket);

  /// These overwrite `message`, so that one allocation serves a whole connection.
  boost::asio::awaitable<void> read_request(http_message& message);
  boost::asio::awaitable<void> read_response(http_message& message);

  /// Reads a response that never ends, and appends at least one more byte of its body to `body`.
  boost::asio::awaitable<void> read_stream(std::string& body);

  boost::asio::awaitable<std::size_t> write(std::string_view bytes);

private:
  struct open_stream;

  boost::asio::ip::tcp::socket socket_;
  boost::beast::flat_buffer received_;
  std::shared_ptr<open_stream> stream_;
};

} // namespace fleetgate::bench
