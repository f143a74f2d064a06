#include "runtime/node.hpp"

#include "actors/supervisor/supervisor.hpp"
#include "adapters/inspection/inspector.hpp"
#include "adapters/inspection/log_book.hpp"
#include "adapters/links/connector.hpp"
#include "adapters/server/gate.hpp"
#include "adapters/system/background.hpp"
#include "adapters/system/process.hpp"
#include "messages/actor.hpp"
#include "runtime/actor_host.hpp"
#include "runtime/event_loop.hpp"
#include "runtime/node_files.hpp"
#include "runtime/settings.hpp"
#include "runtime/start_report.hpp"
#include "runtime/trace/recorder.hpp"

#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include <random>
#include <thread>

namespace fleetgate {
namespace {

using listener_list = std::vector<std::shared_ptr<listener>>;

/// Ends the process once the node has stopped. Every acknowledged write is already on disk, so
/// nothing needs to be taken down in order.
class process_end : public actor<process_end, host_handle> {
public:
  process_end(birth origin, io_context& io, trace::recorder& traces)
    : actor(origin), io_(io), traces_(traces) {}

  void on(node_stopped /*notice*/) {
    traces_.stop();
    exit_when_sent(limits::drain_time);
  }

private:
  /// The sessions' last answers, and the end of a trace, are still on their way.
  void exit_when_sent(milliseconds patience) {
    constexpr milliseconds pause{20};
    after(io_, pause, [this, alive = self(), left = patience - pause] {
      if ((channel::total_backlog > 0 || traces_.is_busy()) && left > milliseconds{})
        return exit_when_sent(left);
      spdlog::info("stopped");
      std::quick_exit(0);
    });
  }

  io_context& io_;
  trace::recorder& traces_;
};

std::optional<failure> prepare(serve_order& order) {
  if (order.detached) {
    auto remembered = load_settings(order.files);
    if (!remembered)
      return remembered.error();
    if (!order.settings.secret_key_file.empty())
      remembered->secret_key_file = order.settings.secret_key_file;
    order.settings = std::move(*remembered);
    leave_parent();
  }
  if (auto& key_file = order.settings.secret_key_file; !key_file.empty())
    key_file = std::filesystem::absolute(key_file);
  spdlog::set_default_logger(spdlog::stderr_logger_mt("fleetgate"));
  spdlog::set_pattern("%Y-%m-%d %T %l: %v");
  raise_descriptor_limit();
  return std::nullopt;
}

std::optional<failure> check_exposure(const node_settings& settings, const tcp_listener& tcp) {
  if (settings.anonymous && (!tcp.is_loopback || !settings.public_url.empty()))
    return failure{failure_code::invalid_input,
                   "--anonymous needs a loopback address in --listen, and no --public-url"};
  if (!tcp.is_loopback && !settings.allow_plain_http)
    return failure{failure_code::invalid_input,
                   "beyond loopback, tokens would cross the network in plain text; put a proxy "
                   "that ends TLS in front, and pass --allow-plain-http and --public-url"};
  return std::nullopt;
}

class node {
public:
  node(serve_order order, node_files files) : order_(std::move(order)), files_(std::move(files)) {}

  failure run() {
    const auto origins = origin_policy::make(order_.settings.public_url);
    if (!origins)
      return origins.error();
    if (auto problem = listen())
      return *problem;
    if (auto problem = save_settings(order_.files, order_.settings))
      return *problem;
    std::error_code never_stopped;
    std::filesystem::remove(order_.files.stop_marker(), never_stopped);
    if (order_.detached)
      redirect_output(order_.files.log());
    spdlog::log(http_problem_ ? spdlog::level::warn : spdlog::level::info, "{}", welcome());

    assemble(*origins);
    std::thread{[this] { background_.run(); }}.detach();
    std::thread{[this] { storage_.run(); }}.detach();
    served_.run();
  }

private:
  std::optional<failure> listen() {
    auto tcp = listen_on_tcp(served_.io(), order_.settings.listen);
    // A client that starts a node needs only the socket.
    if (!tcp && !order_.detached)
      return tcp.error();
    if (!tcp) {
      http_problem_ = tcp.error();
    } else if (auto problem = check_exposure(order_.settings, *tcp)) {
      return problem;
    } else {
      address_ = tcp->address;
      listeners_.push_back(tcp->acceptor);
    }
    const auto local = listen_on_path(served_.io(), order_.files.socket());
    if (!local)
      return local.error();
    listeners_.push_back(*local);
    return std::nullopt;
  }

  [[nodiscard]] std::string welcome() const {
    if (http_problem_)
      return http_problem_->message + "; serving stdio clients and commands only";
    return fmt::format("listening on http://{}/mcp; the token is in {}", address_,
                       order_.files.owner_token().string());
  }

  void assemble(const origin_policy& origins) {
    const auto& settings = order_.settings;
    const auto supervisor = spawn_supervisor(
        served_, background_,
        {spawn_store(storage_, std::move(files_.store)), spawn_connector(served_, served_.io()),
         spawn_log_book(served_), spawn_inspector(served_),
         spawn<process_end>(served_, served_.io(), traces_)},
        std::exchange(files_.catalog, nullptr),
        {settings.max_children, settings.max_principal_children, std::random_device{}()});
    const auto start_trace = [this, supervisor](const verified_caller& caller, channel_ptr stream,
                                                bool with_payloads) {
      traces_.start(served_, served_.io(), supervisor, {caller, std::move(stream), with_payloads});
    };
    const auto shared = std::make_shared<gate>(gate{supervisor,
                                                    {files_.owner_token, settings.anonymous},
                                                    origins,
                                                    order_.files,
                                                    start_trace,
                                                    seconds{settings.session_idle_s}});
    // Before the gate opens, so that no client can find the node ready without these servers.
    import_and_report(served_, supervisor,
                      shared->tokens.verify("Bearer " + files_.owner_token.reveal()).value(),
                      std::move(order_.imports));
    open_gate(served_, shared, listeners_);
    served_.on_stop_signal([supervisor] { tell(supervisor, shut_down{}); });
  }

  serve_order order_;
  node_files files_;
  actor_host actors_;
  trace::recorder traces_;
  event_loop served_{actors_.system(), &traces_};
  event_loop background_{actors_.system(), &traces_};
  event_loop storage_{actors_.system()};
  listener_list listeners_;
  std::string address_;
  std::optional<failure> http_problem_;
};

} // namespace

failure run_node(serve_order order) {
  if (auto problem = prepare(order))
    return *problem;
  auto files = open_node_files(order);
  if (!files)
    return files.error();
  return node{std::move(order), std::move(*files)}.run();
}

} // namespace fleetgate
