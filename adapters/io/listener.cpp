#include "adapters/io/listener.hpp"

#include "adapters/io/stream_channel.hpp"
#include "adapters/system/unix_socket.hpp"

#include <boost/asio/generic/stream_protocol.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl/context.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <boost/url/authority_view.hpp>
#include <fmt/format.h>

namespace fleetgate {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using any_protocol = asio::generic::stream_protocol;
using any_acceptor = asio::basic_socket_acceptor<any_protocol, io_context::executor_type>;

using any_socket = asio::basic_stream_socket<any_protocol, io_context::executor_type>;
using tls_context_ptr = std::shared_ptr<asio::ssl::context>;

class socket_listener final : public listener,
                              public std::enable_shared_from_this<socket_listener> {
public:
  socket_listener(io_context& io, any_protocol protocol, int socket, tls_context_ptr tls = nullptr,
                  seating* seats = nullptr)
    : acceptor_(io, protocol, socket), tls_(std::move(tls)), seats_(seats) {}

  void accept(handler on_connection) override {
    on_connection_ = std::move(on_connection);
    accept_next();
  }

  void close() override { acceptor_.close(); }

private:
  void accept_next() {
    if (!acceptor_.is_open())
      return;
    if (seats_ != nullptr && !seats_->make_room())
      return retry_soon();
    acceptor_.async_accept([self = shared_from_this()](auto error, auto socket) {
      if (error)
        return self->retry_soon();
      auto seat = self->seats_ ? std::make_shared<seating::seat>(*self->seats_) : nullptr;
      if (self->tls_)
        self->shake_hands(std::move(socket), seat);
      else
        self->on_connection_(make_channel(std::move(socket)), std::move(seat));
      self->accept_next();
    });
  }

  void shake_hands(any_socket socket, const seat_ptr& seat) {
    const auto stream = std::make_shared<asio::ssl::stream<any_socket>>(std::move(socket), *tls_);
    seat->evict = [late = std::weak_ptr{stream}] {
      boost::system::error_code ignored;
      if (const auto unfinished = late.lock())
        unfinished->lowest_layer().close(ignored);
    };
    after(acceptor_.get_executor().context(), limits::connect_time, seat->evict);
    stream->async_handshake(
        asio::ssl::stream_base::server,
        [self = shared_from_this(), stream, seat](boost::system::error_code error) {
          if (!error && std::exchange(seat->evict, nullptr))
            self->on_connection_(make_channel(std::move(*stream)), seat);
        });
  }

  /// Without a pause, running out of descriptors would spin the loop.
  void retry_soon() {
    after(acceptor_.get_executor().context(), milliseconds{50},
          [self = shared_from_this()] { self->accept_next(); });
  }

  any_acceptor acceptor_;
  tls_context_ptr tls_;
  seating* seats_;
  handler on_connection_;
};

failure cannot_listen(failure_code code, std::string_view place, std::string_view cause) {
  return {code, fmt::format("cannot listen on {}: {}", place, cause)};
}

outcome<tls_context_ptr> load(const tls_files& files) {
  if (files.certificate.empty())
    return tls_context_ptr{};
  auto context = std::make_shared<asio::ssl::context>(asio::ssl::context::tls_server);
  SSL_CTX_set_min_proto_version(context->native_handle(), TLS1_2_VERSION);
  // OpenSSL would otherwise ask the terminal for the password of an encrypted key.
  context->set_password_callback([](std::size_t, auto) { return std::string{}; });
  boost::system::error_code error;
  context->use_certificate_chain_file(files.certificate, error);
  if (error)
    return failure{.message =
                       fmt::format("cannot read a PEM certificate from {}", files.certificate)};
  context->use_private_key_file(files.key, asio::ssl::context::pem, error);
  if (error || SSL_CTX_check_private_key(context->native_handle()) != 1)
    return failure{
        .message = fmt::format(
            "cannot read that certificate's key, in PEM and with no password, from {}", files.key)};
  return context;
}

} // namespace

outcome<tcp_listener> listen_on_tcp(io_context& io, const std::string& address,
                                    const tls_files& tls, seating& seats) {
  const auto context = load(tls);
  if (!context)
    return context.error();
  const auto authority = boost::urls::parse_authority(address);
  if (!authority || authority->encoded_host().empty() ||
      authority->port() != std::to_string(authority->port_number()))
    return cannot_listen(failure_code::invalid_input, address,
                         "expected HOST:PORT, such as 127.0.0.1:7337");
  try {
    const auto endpoints = tcp::resolver{io}.resolve(
        authority->host_address(), std::string{authority->port()}, tcp::resolver::passive);
    tcp::acceptor acceptor{io, endpoints.begin()->endpoint()};
    // Accepted sockets inherit it.
    acceptor.set_option(tcp::no_delay{true});
    const auto bound = acceptor.local_endpoint();
    return tcp_listener{
        std::make_shared<socket_listener>(io, bound.protocol(), acceptor.release(), *context,
                                          &seats),
        fmt::format("{}:{}", std::string_view{authority->encoded_host()}, bound.port()),
        bound.address().is_loopback()};
  } catch (const boost::system::system_error& error) {
    return cannot_listen(failure_code::node_unavailable, address, error.code().message());
  }
}

outcome<std::shared_ptr<listener>> listen_on_path(io_context& io,
                                                  const std::filesystem::path& path) {
  auto socket = listen_on_unix_socket(path);
  if (!socket)
    return cannot_listen(failure_code::node_unavailable, path.string(), system_message());
  return std::shared_ptr<listener>{
      std::make_shared<socket_listener>(io, any_protocol{AF_UNIX, 0}, socket.release())};
}

} // namespace fleetgate
