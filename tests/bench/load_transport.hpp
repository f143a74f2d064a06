#pragma once

#include "tests/bench/era.hpp"
#include "tests/bench/event_stream.hpp"
#include "tests/bench/http_connection.hpp"

#include <boost/asio/io_context.hpp>
#include <simdjson.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace fleetgate::bench {

/// How to reach an MCP endpoint on 127.0.0.1.
struct load_target {
  std::uint16_t port = 0;
  std::string path = "/mcp";
  era spoken = era::modern;
  /// In HTTP+SSE, all answers come on one stream, which also says where to post.
  bool uses_sse = false;
  /// Some gateways pass on their own id. The echoed text still ties an answer to its call.
  bool checks_ids = true;
  std::string token;
  std::vector<std::string> headers;
};

/// Carries one client's messages, a request at a time. It throws if an answer is no result.
class load_transport {
public:
  load_transport(boost::asio::io_context& loop, const load_target& target);

  /// Must come first. In HTTP+SSE it opens the stream.
  boost::asio::awaitable<void> open();
  /// Ends the session, so that no run leaves a burden for the next.
  boost::asio::awaitable<void> close();

  /// Sends this header with every later message.
  void add_header(std::string_view name, std::string_view value);

  boost::asio::awaitable<void> notify(std::string_view message);
  /// The result lasts until the next request.
  boost::asio::awaitable<simdjson::dom::object> request(std::int64_t id, std::string_view message);

private:
  [[nodiscard]] std::string http_request(std::string_view method, std::string_view body) const;
  boost::asio::awaitable<void> post(std::string_view message);
  boost::asio::awaitable<std::string_view> next_event();
  /// Nothing, if `message` is the server's own and no answer.
  std::optional<simdjson::dom::object> result_in(std::string_view message, std::int64_t id);

  std::string path_;
  std::string headers_;
  bool checks_ids_;
  bool has_session_ = false;
  http_connection posts_;
  std::optional<http_connection> stream_;
  http_message response_;
  event_stream events_;
  simdjson::dom::parser parser_;
};

/// Throws unless `holds`, with the start of what came.
void require(bool holds, std::string_view expectation, std::string_view answer);

} // namespace fleetgate::bench
