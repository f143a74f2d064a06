#include "tests/bench/http_connection.hpp"

#include <boost/asio/use_awaitable.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/string.hpp>
#include <boost/beast/http/basic_parser.hpp>
#include <boost/beast/http/read.hpp>

#include <cstdint>
#include <limits>
#include <stdexcept>
#include <utility>

namespace fleetgate::bench {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using boost::beast::error_code;
using boost::beast::string_view;

/// The most that Beast reads in one system call.
constexpr std::size_t read_bytes = 65536;

} // namespace

/// Beast's parser without its container of fields, which allocates once for each header.
template <bool is_request>
// NOLINTNEXTLINE(misc-use-internal-linkage): GCC warns if a member of open_stream has none.
class message_parser final : public http::basic_parser<is_request> {
public:
  explicit message_parser(http_message& message) : message_{message} {
    message_.session_id.clear();
    message_.is_event_stream = false;
    message_.body.clear();
    this->body_limit(std::numeric_limits<std::uint64_t>::max());
  }

protected:
  void on_request_impl(http::verb method, string_view /*method_name*/, string_view /*target*/,
                       int /*version*/, error_code& /*error*/) override {
    message_.method = method;
  }

  void on_response_impl(int status, string_view /*reason*/, int /*version*/,
                        error_code& /*error*/) override {
    message_.status = static_cast<http::status>(status);
  }

  void on_field_impl(http::field field, string_view name, string_view value,
                     error_code& /*error*/) override {
    if (boost::beast::iequals(name, "Mcp-Session-Id"))
      message_.session_id = value;
    else if (field == http::field::content_type)
      message_.is_event_stream = value.starts_with("text/event-stream");
  }

  std::size_t on_body_impl(string_view part, error_code& /*error*/) override {
    message_.body += part;
    return part.size();
  }

  std::size_t on_chunk_body_impl(std::uint64_t /*remaining*/, string_view part,
                                 error_code& error) override {
    return on_body_impl(part, error);
  }

  void on_header_impl(error_code& /*error*/) override {}
  void on_body_init_impl(const boost::optional<std::uint64_t>& /*length*/,
                         error_code& /*error*/) override {}
  void on_chunk_header_impl(std::uint64_t /*size*/, string_view /*extensions*/,
                            error_code& /*error*/) override {}
  void on_finish_impl(error_code& /*error*/) override {}

private:
  http_message& message_;
};

struct http_connection::open_stream {
  http_message response;
  message_parser<false> parser{response};
};

http_connection::http_connection(asio::ip::tcp::socket socket) : socket_{std::move(socket)} {
  socket_.set_option(asio::ip::tcp::no_delay{true});
  received_.reserve(read_bytes);
}

asio::awaitable<void> http_connection::read_request(http_message& message) {
  message_parser<true> parser{message};
  co_await http::async_read(socket_, received_, parser, asio::use_awaitable);
}

asio::awaitable<void> http_connection::read_response(http_message& message) {
  message_parser<false> parser{message};
  co_await http::async_read(socket_, received_, parser, asio::use_awaitable);
}

asio::awaitable<void> http_connection::read_stream(std::string& body) {
  if (!stream_)
    stream_ = std::make_shared<open_stream>();
  while (stream_->response.body.empty()) {
    if (stream_->parser.is_done())
      throw std::runtime_error{"the event stream has ended"};
    co_await http::async_read_some(socket_, received_, stream_->parser, asio::use_awaitable);
  }
  body += stream_->response.body;
  stream_->response.body.clear();
}

asio::awaitable<std::size_t> http_connection::write(std::string_view bytes) {
  return asio::async_write(socket_, asio::buffer(bytes), asio::use_awaitable);
}

} // namespace fleetgate::bench
