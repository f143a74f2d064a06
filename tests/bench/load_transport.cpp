#include "tests/bench/load_transport.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <stdexcept>

namespace fleetgate::bench {
namespace {

namespace asio = boost::asio;

constexpr std::size_t quoted_bytes = 400;

http_connection connect_to(asio::io_context& loop, std::uint16_t port) {
  asio::ip::tcp::socket socket{loop};
  socket.connect({asio::ip::address_v4::loopback(), port});
  return http_connection{std::move(socket)};
}

} // namespace

void require(bool holds, std::string_view expectation, std::string_view answer) {
  if (!holds)
    throw std::runtime_error{fmt::format("wrong answer: expected {}, but got {}", expectation,
                                         answer.substr(0, quoted_bytes))};
}

load_transport::load_transport(asio::io_context& loop, const load_target& target)
  : path_{target.path}, checks_ids_{target.checks_ids}, posts_{connect_to(loop, target.port)} {
  add_header("Host", fmt::format("127.0.0.1:{}", target.port));
  add_header("Content-Type", "application/json");
  add_header("Accept", "application/json, text/event-stream");
  if (!target.token.empty())
    add_header("Authorization", "Bearer " + target.token);
  for (const auto& header : target.headers)
    headers_.append(header).append("\r\n");
  if (target.uses_sse)
    stream_.emplace(connect_to(loop, target.port));
}

asio::awaitable<void> load_transport::open() {
  if (!stream_)
    co_return;
  const auto opening = http_request("GET", "");
  co_await stream_->write(opening);
  path_ = co_await next_event();
}

asio::awaitable<void> load_transport::close() {
  if (!has_session_)
    co_return;
  const auto ending = http_request("DELETE", "");
  co_await posts_.write(ending);
  co_await posts_.read_response(response_);
}

void load_transport::add_header(std::string_view name, std::string_view value) {
  headers_ += fmt::format("{}: {}\r\n", name, value);
}

asio::awaitable<void> load_transport::notify(std::string_view message) {
  return post(message);
}

asio::awaitable<simdjson::dom::object> load_transport::request(std::int64_t id,
                                                               std::string_view message) {
  co_await post(message);
  if (!stream_ && !response_.is_event_stream) {
    const auto result = result_in(response_.body, id);
    require(result.has_value(), "an answer", response_.body);
    co_return result.value();
  }
  if (!stream_)
    events_.text() += response_.body;
  while (true) {
    const auto event = co_await next_event();
    if (const auto result = result_in(event, id))
      co_return *result;
  }
}

std::string load_transport::http_request(std::string_view method, std::string_view body) const {
  return fmt::format(FMT_COMPILE("{} {} HTTP/1.1\r\n{}Content-Length: {}\r\n\r\n{}"), method, path_,
                     headers_, body.size(), body);
}

asio::awaitable<void> load_transport::post(std::string_view message) {
  const auto bytes = http_request("POST", message);
  co_await posts_.write(bytes);
  co_await posts_.read_response(response_);
  if (to_status_class(response_.status) != boost::beast::http::status_class::successful)
    require(false, "success",
            fmt::format("HTTP {} {}", static_cast<int>(response_.status), response_.body));
  if (!has_session_ && !response_.session_id.empty()) {
    has_session_ = true;
    add_header("Mcp-Session-Id", response_.session_id);
  }
}

asio::awaitable<std::string_view> load_transport::next_event() {
  while (true) {
    if (const auto data = events_.next_data())
      co_return *data;
    require(stream_.has_value(), "an answer", response_.body);
    co_await stream_.value().read_stream(events_.text());
  }
}

std::optional<simdjson::dom::object> load_transport::result_in(std::string_view message,
                                                               std::int64_t id) {
  simdjson::dom::object answer;
  require(parser_.parse(message.data(), message.size()).get(answer) == simdjson::SUCCESS,
          "a JSON object", message);
  if (answer["method"].is_string())
    return std::nullopt;
  std::int64_t answered = 0;
  require(!checks_ids_ || (answer["id"].get(answered) == simdjson::SUCCESS && answered == id),
          "the request's id", message);
  simdjson::dom::object result;
  require(answer["result"].get(result) == simdjson::SUCCESS, "a result", message);
  return result;
}

} // namespace fleetgate::bench
