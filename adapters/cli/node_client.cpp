#include "adapters/cli/node_client.hpp"

#include "adapters/config/surroundings.hpp"
#include "adapters/http/parser.hpp"
#include "adapters/io/line_splitter.hpp"
#include "adapters/system/files.hpp"
#include "adapters/system/process.hpp"
#include "adapters/system/unix_socket.hpp"
#include "messages/limits.hpp"
#include "messages/own_json.hpp"
#include "messages/text.hpp"

#include <boost/algorithm/string.hpp>
#include <boost/json.hpp>
#include <boost/url/encode.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>
#include <fmt/format.h>

#include <thread>

namespace fleetgate {
namespace {

failure unavailable(std::string message) {
  return {failure_code::node_unavailable, std::move(message), true};
}

std::string encoded(std::string_view text) {
  return boost::urls::encode(text, boost::urls::unreserved_chars);
}

class whole_body final : public node_client::body_reader {
public:
  std::optional<failure> on_piece(std::string_view piece) override {
    text += piece;
    return std::nullopt;
  }

  std::string text;
};

/// The node writes each report as one `data` line.
class report_events final : public node_client::body_reader {
public:
  explicit report_events(std::function<void(const boost::json::value&)> take)
    : take_(std::move(take)) {}

  std::optional<failure> on_piece(std::string_view piece) override {
    constexpr std::string_view field = "data: ";
    std::optional<failure> problem;
    lines_.feed(piece, [&](const std::optional<std::string>& line) {
      if (!line || !line->starts_with(field))
        return;
      const auto report = parse_own_json(std::string_view{*line}.substr(field.size()));
      if (const auto* const error = report.as_object().if_contains("error"))
        problem = failure_from_json(*error);
      else
        take_(report);
    });
    return problem;
  }

private:
  std::function<void(const boost::json::value&)> take_;
  line_splitter lines_{limits::result_bytes};
};

class response_reader final : private http::parser::events {
public:
  response_reader(const descriptor& socket, node_client::body_reader& reader)
    : socket_(socket), reader_(reader) {}

  std::optional<failure> read() {
    while (!is_whole_ && !problem_) {
      const auto data = read_some(socket_.number());
      if (!data.empty())
        parser_.feed(data);
      else if (parser_.feed_end(); !is_whole_)
        return unavailable("the node closed the connection");
    }
    if (is_success())
      return problem_;
    return failure_from_json(parse_own_json(refusal_))
        .value_or(unavailable(fmt::format("the node answered HTTP {}", parser_.current().status)));
  }

private:
  [[nodiscard]] bool is_success() const { return parser_.current().status < 300; }

  void on_head(const http::head& /*parsed*/) override {
    if (is_success())
      problem_ = reader_.on_begin(socket_);
  }

  void on_body(std::string_view piece) override {
    if (!is_success())
      refusal_ += piece;
    else if (!problem_)
      problem_ = reader_.on_piece(piece);
  }

  void on_complete() override { is_whole_ = true; }
  void on_malformed(const std::string& /*cause*/, bool /*is_too_large*/) override {}

  const descriptor& socket_;
  node_client::body_reader& reader_;
  http::parser parser_{http::parser::reading::responses, *this};
  std::string refusal_;
  std::optional<failure> problem_;
  bool is_whole_ = false;
};

} // namespace

node_client::node_client(data_directory files) : files_(std::move(files)) {
  std::error_code deleted;
  directory_ = std::filesystem::current_path(deleted);
}

bool node_client::is_running() const {
  return static_cast<bool>(connect_to_unix_socket(files_.socket()));
}

std::optional<failure> node_client::ensure_running() const {
  if (is_running())
    return std::nullopt;
  if (auto problem = files_.create())
    return problem;
  const auto lock = lock_file(files_.start_lock(), 2 * limits::node_wait);
  if (is_running())
    return std::nullopt;
  if (!lock)
    return unavailable("another command has been starting the node for too long");

  const auto program = own_program();
  process_plan plan{program, {program, "serve", "--detach", "--data-dir", files_.root()}, {}, "/"};
  for (const auto& [name, value] : current_surroundings().environment)
    plan.environment.push_back(fmt::format("{}={}", name, value));
  const auto starter = start_process(std::move(plan));
  if (!starter)
    return unavailable("cannot start a node: " + starter.error().message);
  std::string complaint;
  for (std::string_view data; !(data = read_some(starter->errors.number())).empty();)
    complaint += data;
  reap(starter->id);
  if (is_running())
    return std::nullopt;
  boost::erase_first(complaint, "fleetgate: ");
  return unavailable("the node did not start: " + boost::trim_copy(complaint));
}

bool node_client::wait_until_stopped() const {
  return static_cast<bool>(lock_file(files_.node_lock(), limits::node_wait));
}

outcome<std::string> node_client::fetch(const request& wanted) const {
  whole_body body;
  if (auto problem = stream(wanted, body))
    return *problem;
  return std::move(body.text);
}

std::optional<failure> node_client::stream(const request& wanted, body_reader& reader) const {
  descriptor socket;
  return exchange_on(socket, wanted, reader);
}

failure node_client::follow(const request& wanted,
                            const std::function<void(const boost::json::value&)>& take) const {
  report_events events{take};
  return stream(wanted, events).value_or(unavailable("the node ended the stream"));
}

outcome<boost::json::value> node_client::fetch_json(const request& wanted) const {
  const auto body = fetch(wanted);
  if (!body)
    return body.error();
  return parse_own_json(*body);
}

outcome<descriptor> node_client::attach(const session_options& options) const {
  descriptor socket;
  whole_body none;
  if (auto problem = exchange_on(
          socket,
          {"POST", {"attach"}, {}, {{"profile", options.profile}, {"tools", options.tools}}}, none))
    return *problem;
  return socket;
}

outcome<descriptor> node_client::start_and_attach(const session_options& options) const {
  constexpr milliseconds pause{50};
  for (milliseconds waited{};; waited += pause) {
    if (auto problem = ensure_running())
      return *problem;
    auto socket = attach(options);
    if (socket || socket.error().code != failure_code::node_unavailable ||
        waited > limits::node_wait)
      return socket;
    std::this_thread::sleep_for(pause);
  }
}

std::optional<failure> node_client::exchange_on(descriptor& socket, const request& wanted,
                                                body_reader& reader) const {
  socket = connect_to_unix_socket(files_.socket());
  if (!socket)
    return unavailable(fmt::format("no node runs in {}; start one with \"fleetgate serve\" or "
                                   "\"fleetgate import FILE\"",
                                   files_.root().string()));
  const auto token = read_trimmed(files_.owner_token());
  if (!token)
    return token.error();
  std::string target = "/api";
  for (const auto& segment : wanted.path)
    target += "/" + encoded(segment);
  target += "?directory=" + encoded(directory_);
  for (const auto& [name, value] : wanted.query)
    target += fmt::format("&{}={}", name, encoded(value));
  // If the node refuses early, the write may fail; its answer then says why.
  write_all(socket.number(),
            fmt::format("{} {} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {}\r\n"
                        "{}Content-Length: {}\r\n\r\n{}",
                        wanted.method, target, printable(*token), wanted.headers,
                        wanted.body.size(), wanted.body));
  if (wanted.patience && !await_input(socket.number(), *wanted.patience))
    return failure{failure_code::child_timeout,
                   fmt::format("no answer came within {} s",
                               std::chrono::ceil<seconds>(*wanted.patience).count()),
                   true};
  return response_reader{socket, reader}.read();
}

} // namespace fleetgate
