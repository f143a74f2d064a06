#include "adapters/io/dial.hpp"

#include "adapters/io/address_class.hpp"
#include "adapters/io/stream_channel.hpp"
#include "adapters/system/unix_socket.hpp"

#include <boost/asio/connect.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl/context.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <boost/asio/steady_timer.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <vector>

namespace fleetgate {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;
using tcp_socket = asio::basic_stream_socket<tcp, io_context::executor_type>;

/// Loading the authorities takes tens of milliseconds, so this is called off the loop. Null if the
/// file holds none.
std::shared_ptr<asio::ssl::context> tls_context(const std::string& ca_file) {
  const auto make = [&] {
    auto made = std::make_shared<asio::ssl::context>(asio::ssl::context::tls_client);
    made->set_verify_mode(asio::ssl::verify_peer);
    SSL_CTX_set_min_proto_version(made->native_handle(), TLS1_2_VERSION);
    error_code unreadable;
    if (ca_file.empty())
      made->set_default_verify_paths(unreadable);
    else
      made->load_verify_file(ca_file, unreadable);
    return unreadable && !ca_file.empty() ? nullptr : made;
  };
  // An entry's own file is small, and reading it each time lets it change.
  if (!ca_file.empty())
    return make();
  static const auto system_wide = make();
  return system_wide;
}

class dialer : public std::enable_shared_from_this<dialer> {
public:
  dialer(io_context& io, network_origin target, std::function<void(outcome<channel_ptr>)> done)
    : io_(io), target_(std::move(target)), done_(std::move(done)), socket_(io), deadline_(io) {}

  void start() {
    deadline_.expires_after(limits::connect_time);
    deadline_.async_wait([self = shared_from_this()](error_code cancelled) {
      if (!cancelled)
        self->fail(fmt::format("no connection within {} s", limits::connect_time.count()));
    });
    if (!target_.socket.empty())
      return connect_locally();
    error_code is_name;
    const auto address = asio::ip::make_address(target_.host, is_name);
    is_address_ = !is_name;
    if (is_address_ && !target_.uses_tls) {
      endpoints_.emplace_back(address, target_.port);
      return connect();
    }
    offload(io_, [this] { prepare(); }, [self = shared_from_this()] { self->connect(); });
  }

private:
  /// Off the loop, as it blocks while the listener's queue is full.
  void connect_locally() {
    const auto connect = [this] {
      local_ = connect_to_unix_socket(target_.socket);
      unresolved_ = {errno, boost::system::system_category()};
    };
    offload(io_, connect, [self = shared_from_this()] {
      if (self->local_)
        self->finish(open_pipe(self->io_, std::move(self->local_)));
      else
        self->fail(self->unresolved_.message());
    });
  }

  /// Runs off the loop.
  void prepare() {
    if (target_.uses_tls)
      context_ = tls_context(target_.ca_file);
    for (const auto& entry :
         tcp::resolver{io_}.resolve(target_.host, std::to_string(target_.port),
                                    tcp::resolver::numeric_service, unresolved_))
      endpoints_.push_back(entry.endpoint());
  }

  void connect() {
    if (unresolved_ || !done_)
      return fail(unresolved_.message());
    if (target_.uses_tls && !context_)
      return fail(R"(its "ca_file" cannot be read, or holds no certificate)");
    const auto is_public = [](const tcp::endpoint& one) {
      return is_public_address(one.address().to_string());
    };
    if (target_.public_only && !std::ranges::all_of(endpoints_, is_public))
      return fail("it is a loopback, private or link-local address, which no admin has allowed");
    asio::async_connect(socket_, endpoints_,
                        [self = shared_from_this()](error_code error, const auto&) {
                          if (!error)
                            self->socket_.set_option(tcp::no_delay{true}, error);
                          if (error)
                            self->fail(error.message());
                          else if (self->target_.uses_tls)
                            self->shake_hands();
                          else
                            self->finish(make_channel(std::move(self->socket_)));
                        });
  }

  void shake_hands() {
    auto* const session = tls_.emplace(std::move(socket_), *context_).native_handle();
    // OpenSSL checks an address against the certificate's addresses, and a name against its names.
    if (SSL_set1_host(session, target_.host.c_str()) != 1 ||
        (!is_address_ && SSL_ctrl(session, SSL_CTRL_SET_TLSEXT_HOSTNAME, TLSEXT_NAMETYPE_host_name,
                                  target_.host.data()) != 1))
      return fail("TLS cannot verify this host name");
    tls_->async_handshake(
        asio::ssl::stream_base::client, [self = shared_from_this(), session](error_code error) {
          if (const auto verdict = SSL_get_verify_result(session); verdict != X509_V_OK)
            self->fail(fmt::format("its certificate is not trusted: {}",
                                   X509_verify_cert_error_string(verdict)));
          else if (error)
            self->fail(fmt::format("the TLS handshake failed ({}); check that it serves https",
                                   error.message()));
          else
            self->finish(make_channel(std::exchange(self->tls_, std::nullopt).value()));
        });
  }

  void fail(std::string cause) {
    error_code ignored;
    socket_.close(ignored);
    if (tls_)
      tls_->lowest_layer().close(ignored);
    finish(failure{failure_code::child_unavailable, std::move(cause), true});
  }

  void finish(outcome<channel_ptr> result) {
    deadline_.cancel();
    if (const auto done = std::exchange(done_, nullptr))
      done(std::move(result));
  }

  io_context& io_;
  network_origin target_;
  std::function<void(outcome<channel_ptr>)> done_;
  bool is_address_ = false;
  std::vector<tcp::endpoint> endpoints_;
  error_code unresolved_;
  tcp_socket socket_;
  descriptor local_;
  std::shared_ptr<asio::ssl::context> context_;
  std::optional<asio::ssl::stream<tcp_socket>> tls_;
  asio::steady_timer deadline_;
};

} // namespace

void dial(io_context& io, network_origin target, std::function<void(outcome<channel_ptr>)> done) {
  std::make_shared<dialer>(io, std::move(target), std::move(done))->start();
}

std::vector<std::string> resolve(io_context& io, const std::string& host) {
  std::vector<std::string> addresses;
  error_code gives_none;
  for (const auto& entry : tcp::resolver{io}.resolve(host, "", gives_none))
    addresses.push_back(entry.endpoint().address().to_string());
  return addresses;
}

} // namespace fleetgate
