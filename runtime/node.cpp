#include "runtime/node.hpp"

#include "actors/graph/graph.hpp"
#include "actors/supervisor/supervisor.hpp"
#include "adapters/audit/audit_log.hpp"
#include "adapters/cluster/envoy.hpp"
#include "adapters/cluster/shared_keeper.hpp"
#include "adapters/discovery/surveyor.hpp"
#include "adapters/history/historian.hpp"
#include "adapters/inspection/inspector.hpp"
#include "adapters/inspection/log_book.hpp"
#include "adapters/io/backlog.hpp"
#include "adapters/links/connector.hpp"
#include "adapters/search/finder.hpp"
#include "adapters/server/gate.hpp"
#include "adapters/server/page_endpoint.hpp"
#include "adapters/store/store_writer.hpp"
#include "adapters/system/background.hpp"
#include "adapters/system/confinement.hpp"
#include "adapters/system/files.hpp"
#include "adapters/system/names.hpp"
#include "adapters/system/process.hpp"
#include "adapters/telemetry/log_format.hpp"
#include "messages/actor.hpp"
#include "runtime/actor_host.hpp"
#include "runtime/cluster_plan.hpp"
#include "runtime/event_loop.hpp"
#include "runtime/node_files.hpp"
#include "runtime/start_report.hpp"
#include "runtime/trace/recorder.hpp"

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
  process_end(birth origin, io_context& io, trace::recorder& traces, std::function<bool()> is_busy)
    : actor(origin), io_(io), traces_(traces), is_busy_(std::move(is_busy)) {}

  void on(node_stopped /*notice*/) {
    traces_.stop();
    exit_when_sent(limits::drain_time);
  }

private:
  /// The sessions' last answers, the end of a trace, spans and a renewed token may still be on
  /// their way.
  void exit_when_sent(milliseconds patience) {
    constexpr milliseconds pause{20};
    after(io_, pause, [this, alive = self(), left = patience - pause] {
      if ((backlog_account::total() > 0 || traces_.is_busy() || is_busy_()) &&
          left > milliseconds{})
        return exit_when_sent(left);
      spdlog::info("stopped");
      std::quick_exit(0);
    });
  }

  io_context& io_;
  trace::recorder& traces_;
  std::function<bool()> is_busy_;
};

std::optional<failure> prepare(const serve_order& order) {
  if (order.detached)
    leave_parent();
  const auto& settings = order.settings;
  begin_logging(settings.log_format == "json");
  return settings.oidc.issuer.empty() ? std::nullopt : check_provider(settings.oidc);
}

std::optional<failure> check_exposure(const node_settings& settings, const tcp_listener& tcp) {
  if (settings.anonymous && (!tcp.is_loopback || !settings.public_url.empty()))
    return failure{failure_code::invalid_input,
                   "--anonymous needs a loopback address in --listen, and no --public-url"};
  if (!tcp.is_loopback && !settings.allow_plain_http && settings.tls_cert.empty())
    return failure{failure_code::invalid_input,
                   "beyond loopback, tokens would cross the network in plain text; pass --tls-cert "
                   "and --tls-key, or behind a proxy that ends TLS, --allow-plain-http"};
  if (!tcp.is_loopback && !settings.oidc.issuer.empty() && settings.public_url.empty())
    return failure{
        failure_code::invalid_input,
        "beyond loopback, --oidc-issuer needs the address that clients use in --public-url"};
  return std::nullopt;
}

class node {
public:
  node(serve_order order, node_files files, bool can_confine, std::size_t descriptors)
    : order_(std::move(order)), files_(std::move(files)), can_confine_(can_confine),
      seats_(descriptors) {}

  failure run() {
    const auto origins = origin_policy::make(order_.settings.public_url);
    if (!origins)
      return origins.error();
    if (auto problem = read_named_files())
      return *problem;
    if (auto problem = listen())
      return *problem;
    store_ = spawn_store(storage_, files_.store, files_.catalog);
    if (auto problem = order_.settings.cluster.etcd.empty() ? stand_alone() : join_cluster())
      return *problem;
    if (auto problem = write_private(order_.files.settings(), order_.remembered))
      return *problem;
    std::error_code never_stopped;
    std::filesystem::remove(order_.files.stop_marker(), never_stopped);
    if (order_.detached)
      redirect_output(order_.files.log());
    spdlog::log(http_problem_ ? spdlog::level::warn : spdlog::level::info, "{}", welcome());

    assemble(*origins);
    run_aside(background_, "background");
    run_aside(storage_, "storage");
    run_aside(searching_, "search");
    run_aside(graphing_, "graph");
    run_aside(remembering_, "history");
    measured_.loops["served"] = &served_.gauge();
    served_.run();
  }

private:
  std::optional<failure> stand_alone() {
    accounts_.emplace(served_.io(),
                      std::make_unique<oauth::local_keeper>(
                          served_.io(), files_.store.credentials(), std::move(files_.credentials)));
    return std::nullopt;
  }

  /// Before it serves, so that its first client finds the others' logins, sessions and children.
  std::optional<failure> join_cluster() {
    const auto to = http_problem_ ? *http_problem_ : etcd_access_for(order_.settings);
    const auto self = to ? identity_for(order_, files_.owner_token, address_) : to.error();
    if (!self)
      return self.error();
    auto& member = cluster_.emplace(served_.io(), *to, files_.store.box(), *self);
    accounts_.emplace(served_.io(), cluster::share_credentials(member));
    envoy_ = cluster::spawn_envoy(served_, member, store_);
    bool has_tried = false;
    std::optional<failure> refusal;
    member.join([&](std::optional<failure> problem) {
      has_tried = true;
      refusal = std::move(problem);
    });
    served_.run_io_until(has_tried);
    return refusal;
  }

  /// Whether it is too early to end the process.
  bool is_winding_up() {
    return (measured_.exporter && measured_.exporter->flush()) || accounts_.value().is_busy() ||
           (cluster_ && cluster_->leave());
  }

  std::optional<failure> read_named_files() {
    const auto& settings = order_.settings;
    if (const auto& file = settings.oidc.client_secret_file; !file.empty()) {
      const auto text = read_trimmed(file);
      if (!text)
        return text.error();
      client_secret_ = secret{*text};
    }
    if (settings.otlp.endpoint.empty())
      return std::nullopt;
    auto collector = order_for_collector(settings.otlp);
    if (!collector)
      return collector.error();
    measured_.exporter.emplace(served_.io(), std::move(*collector));
    measured_.spans = span_starter{settings.otlp.sample};
    return std::nullopt;
  }

  void run_aside(event_loop& other, const char* name) {
    measured_.loops[name] = &other.gauge();
    std::thread{[&other, name] {
      name_thread(name);
      other.run();
    }}.detach();
  }

  std::optional<failure> listen() {
    const auto& settings = order_.settings;
    auto tcp =
        listen_on_tcp(served_.io(), settings.listen, {settings.tls_cert, settings.tls_key}, seats_);
    // A client that starts a node needs only the socket.
    if (!tcp && !order_.detached)
      return tcp.error();
    if (!tcp) {
      http_problem_ = tcp.error();
    } else if (auto problem = check_exposure(order_.settings, *tcp)) {
      return problem;
    } else {
      address_ = (settings.tls_cert.empty() ? "http://" : "https://") + tcp->address;
      is_loopback_ = tcp->is_loopback;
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
    return fmt::format("listening on {}/mcp; the token is in {}", address_,
                       order_.files.owner_token().string());
  }

  /// Empty if the node knows no address by which a browser could reach it.
  [[nodiscard]] std::string browsers_url(const origin_policy& origins) const {
    return origins.public_origin().empty() && is_loopback_ ? address_ : origins.public_origin();
  }

  void assemble(const origin_policy& origins) {
    const auto& settings = order_.settings;
    const auto [audit, closer] = spawn_audit_log(
        served_, served_.io(), order_.files.audit(),
        {std::chrono::days{settings.audit_days}, settings.audit_mib * limits::mebibyte},
        spawn<process_end>(served_, served_.io(), traces_, [this] { return is_winding_up(); }),
        measured_);
    auto& logins = logins_.emplace(served_.io(), accounts_.value(), audit, browsers_url(origins),
                                   cluster_ ? cluster_->mark() : "");
    std::vector<std::string> private_paths{settings.secret_key_file,
                                           settings.tls_key,
                                           settings.oidc.client_secret_file,
                                           settings.otlp.headers_file,
                                           settings.cluster.etcd_password_file,
                                           order_.files.root()};
    std::erase(private_paths, "");
    const auto history = spawn_historian(
        remembering_, order_.files.graph(),
        {std::chrono::days{settings.graph_days}, settings.graph_mib * limits::mebibyte});
    const auto graph = spawn_graph(graphing_, history);
    const auto supervisor = spawn_supervisor(
        served_, background_,
        {store_, spawn_connector(served_, served_.io(), private_paths, logins),
         spawn_log_book(served_), spawn_inspector(served_), audit, closer,
         oauth::spawn_vault(served_, logins), spawn_finder(searching_),
         spawn_surveyor(graphing_, graphing_.io(), graph, history), graph, store_, envoy_},
        std::exchange(files_.catalog, nullptr),
        {settings.max_children, settings.max_principal_children, std::random_device{}(),
         can_confine_, parse_tool_mode(settings.tools).value_or(tool_mode::automatic),
         cluster_ ? cluster_->name() : "", cluster_ ? machine_name() : ""});
    const auto shared = make_gate(supervisor, audit, origins);
    // Before the gate opens, so that no client can find the node ready without these servers.
    import_and_report(served_, supervisor,
                      shared->tokens.verify("Bearer " + files_.owner_token.reveal()).caller.value(),
                      std::move(order_.imports));
    open_gate(served_, shared, listeners_);
    const auto stop = [supervisor] { tell(supervisor, shut_down{}); };
    served_.on_stop_signal(stop);
    if (cluster_)
      cluster_->on_ousted = stop;
  }

  std::shared_ptr<gate> make_gate(const supervisor_handle& supervisor, const audit_handle& audit,
                                  const origin_policy& origins) {
    const auto& settings = order_.settings;
    auto public_url = origins.public_origin().empty() ? address_ : origins.public_origin();
    auto provider = settings.oidc;
    if (provider.audiences.empty())
      provider.audiences = {public_url + "/mcp"};
    const auto start_trace = [this, supervisor](const verified_caller& caller, channel_ptr stream,
                                                bool with_payloads) {
      traces_.start(served_, served_.io(), supervisor, {caller, std::move(stream), with_payloads});
    };
    auto made = std::make_shared<gate>(gate{supervisor,
                                            audit,
                                            {files_.owner_token, settings.anonymous, provider},
                                            std::move(public_url),
                                            origins,
                                            order_.files,
                                            start_trace,
                                            seconds{settings.session_idle_s},
                                            logins_.value(),
                                            measured_,
                                            served_.io(),
                                            cluster_ ? &*cluster_ : nullptr});
    if (!provider.issuer.empty()) {
      made->keys = std::make_shared<key_source>(
          served_.io(), provider, [&tokens = made->tokens](std::vector<signing_key> keys) {
            tokens.set_keys(std::move(keys));
          });
      made->keys->keep_current();
      if (!provider.client_id.empty())
        made->provider.emplace(made->keys, client_secret_,
                               made->public_url + std::string{sign_in_callback});
    }
    return made;
  }

  serve_order order_;
  node_files files_;
  bool can_confine_;
  seating seats_;
  actor_host actors_;
  trace::recorder traces_;
  event_loop served_{actors_.system(), &traces_};
  event_loop background_{actors_.system(), &traces_};
  event_loop storage_{actors_.system()};
  event_loop searching_{actors_.system()};
  event_loop graphing_{actors_.system(), &traces_};
  event_loop remembering_{actors_.system()};
  store_writer_handle store_;
  std::optional<cluster::membership> cluster_;
  cluster_handle envoy_;
  std::optional<oauth::vault> accounts_;
  std::optional<oauth::login_desk> logins_;
  instruments measured_;
  secret client_secret_;
  listener_list listeners_;
  std::string address_;
  bool is_loopback_ = false;
  std::optional<failure> http_problem_;
};

} // namespace

failure run_node(serve_order order) {
  if (auto problem = prepare(order))
    return *problem;
  const auto descriptors = raise_descriptor_limit();
  const bool confines = can_confine();
  auto files = open_node_files(order);
  if (!files)
    return files.error();
  return node{std::move(order), std::move(*files), confines, descriptors}.run();
}

} // namespace fleetgate
