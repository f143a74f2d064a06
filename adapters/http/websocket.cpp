#include "adapters/http/websocket.hpp"

#include "adapters/http/url.hpp"
#include "adapters/system/random.hpp"
#include "messages/encoding.hpp"
#include "messages/limits.hpp"
#include "messages/text.hpp"

#include <boost/url/parse.hpp>
#include <boost/url/url_view.hpp>
#include <fmt/format.h>

#include <vector>

#include <wslay/wslay.h>

namespace fleetgate::http {
namespace {

/// Makes the handshake of RFC 6455, and leaves the frames to wslay.
class framed_socket final : public websocket, public std::enable_shared_from_this<framed_socket> {
public:
  explicit framed_socket(websocket_order order) : order_(std::move(order)) {
    const wslay_event_callbacks callbacks{.recv_callback = take_input,
                                          .send_callback = give_output,
                                          .genmask_callback = make_mask,
                                          .on_msg_recv_callback = keep_message};
    wslay_event_context_ptr made = nullptr;
    if (wslay_event_context_client_init(&made, &callbacks, this) != 0)
      throw std::bad_alloc{};
    frames_.reset(made);
    wslay_event_config_set_max_recv_msg_length(made, order_.most_message_bytes);
  }

  ~framed_socket() override {
    if (stream_)
      stream_->close();
  }

  void connect(io_context& io) {
    auto origin = origin_of(url());
    origin.ca_file = order_.ca_file;
    dial(io, std::move(origin), [alive = weak_from_this()](const outcome<channel_ptr>& stream) {
      if (const auto self = alive.lock())
        stream ? self->greet(*stream) : self->end(stream.error().message);
    });
  }

  void send(std::string_view text) override {
    const wslay_event_msg message{WSLAY_TEXT_FRAME,
                                  reinterpret_cast<const std::uint8_t*>(text.data()), text.size()};
    wslay_event_queue_msg(frames_.get(), &message);
    flush();
  }

private:
  [[nodiscard]] boost::urls::url_view url() const {
    return boost::urls::parse_uri(order_.url).value();
  }

  void greet(channel_ptr stream) {
    stream_ = std::move(stream);
    stream_->output() << fmt::format(
        "GET {} HTTP/1.1\r\nHost: {}\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
        "Sec-WebSocket-Key: {}\r\nSec-WebSocket-Version: 13\r\n\r\n",
        target_of(url()).reveal(), std::string_view{url().encoded_host_and_port()}, key_);
    stream_->flush();
    stream_->read(
        [alive = weak_from_this()](std::string_view data) {
          if (const auto self = alive.lock())
            self->is_open_ ? self->on_frames(data) : self->on_head(data);
        },
        [alive = weak_from_this()](const std::string& error) {
          if (const auto self = alive.lock())
            self->end(error.empty() ? "it has closed the connection" : error);
        });
  }

  void on_head(std::string_view data) {
    head_ += data;
    const auto length = head_.find("\r\n\r\n");
    if (length == std::string::npos && head_.size() <= limits::http_head_bytes)
      return;
    const auto head = std::string_view{head_}.substr(0, length);
    const auto proof = to_base64(sha1(key_ + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"));
    const auto status = to_number<int>(head.substr(head.find(' ') + 1, 3)).value_or(0);
    if (length == std::string::npos || status != 101 || head.find(proof) == std::string_view::npos)
      return end(fmt::format("it has no WebSocket there, and answered HTTP {}", status), status);
    is_open_ = true;
    on_frames(std::exchange(head_, {}).substr(length + 4));
  }

  void on_frames(std::string_view data) {
    input_ = data;
    const bool has_failed = wslay_event_recv(frames_.get()) != 0;
    flush();
    for (const auto& message : std::exchange(messages_, {}))
      order_.on_message(message);
    if (wslay_event_get_close_received(frames_.get()) != 0)
      end("it has closed the connection");
    else if (has_failed || wslay_event_want_read(frames_.get()) == 0)
      end("it has sent a frame that is malformed or too large");
  }

  void flush() {
    wslay_event_send(frames_.get());
    stream_->flush();
  }

  void end(const std::string& cause, int status = 0) {
    if (stream_)
      stream_->close();
    if (const auto on_end = std::exchange(order_.on_end, nullptr))
      on_end(cause, status);
  }

  static ssize_t take_input(wslay_event_context_ptr frames, std::uint8_t* buffer, std::size_t room,
                            int /*flags*/, void* self) {
    auto& input = static_cast<framed_socket*>(self)->input_;
    if (input.empty()) {
      wslay_event_set_error(frames, WSLAY_ERR_WOULDBLOCK);
      return -1;
    }
    const auto size = input.copy(reinterpret_cast<char*>(buffer), room);
    input.remove_prefix(size);
    return static_cast<ssize_t>(size);
  }

  static ssize_t give_output(wslay_event_context_ptr /*frames*/, const std::uint8_t* data,
                             std::size_t size, int /*flags*/, void* self) {
    static_cast<framed_socket*>(self)->stream_->output()
        << std::string_view{reinterpret_cast<const char*>(data), size};
    return static_cast<ssize_t>(size);
  }

  static int make_mask(wslay_event_context_ptr /*frames*/, std::uint8_t* mask, std::size_t size,
                       void* /*self*/) {
    random_bytes(size).copy(reinterpret_cast<char*>(mask), size);
    return 0;
  }

  /// Handlers may send or drop the socket, so they run once wslay has returned.
  static void keep_message(wslay_event_context_ptr /*frames*/,
                           const wslay_event_on_msg_recv_arg* message, void* self) {
    if (message->opcode == WSLAY_TEXT_FRAME)
      static_cast<framed_socket*>(self)->messages_.emplace_back(
          reinterpret_cast<const char*>(message->msg), message->msg_length);
  }

  websocket_order order_;
  std::string key_ = to_base64(random_bytes(16));
  std::unique_ptr<wslay_event_context, void (*)(wslay_event_context_ptr)> frames_{
      nullptr, wslay_event_context_free};
  channel_ptr stream_;
  std::string head_;
  bool is_open_ = false;
  std::string_view input_;
  std::vector<std::string> messages_;
};

} // namespace

std::shared_ptr<websocket> open_websocket(io_context& io, websocket_order order) {
  auto socket = std::make_shared<framed_socket>(std::move(order));
  socket->connect(io);
  return socket;
}

} // namespace fleetgate::http
