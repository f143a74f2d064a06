#include "adapters/discovery/containers.hpp"
#include "adapters/discovery/watcher.hpp"
#include "adapters/http/fetch.hpp"
#include "adapters/http/url.hpp"
#include "adapters/io/line_splitter.hpp"
#include "messages/own_json.hpp"

#include <boost/algorithm/string.hpp>
#include <boost/json.hpp>
#include <boost/url/parse.hpp>
#include <boost/url/url_view.hpp>
#include <fmt/format.h>

namespace fleetgate::discovery {
namespace {

constexpr std::string_view socket_scheme = "unix://";

/// `GET /events`. It says only that something has changed, as a list is the whole truth.
class event_stream final : public http::transfer {
public:
  event_stream(const boost::urls::url_view& url, std::function<void()> on_change,
               std::function<void(const std::string&)> on_end)
    : authority_(url.encoded_host_and_port()), target_(http::target_of(url)),
      on_change_(std::move(on_change)), on_end_(std::move(on_end)) {}

  void write_request(splice& out) const override {
    out << "GET " << target_.reveal() << " HTTP/1.1\r\nHost: " << authority_ << "\r\n\r\n";
  }

  /// From here on no event can be missed, so this is the time for the first list.
  void on_head(const http::head& response) override {
    if (response.status == 200)
      on_change_();
    else
      on_end_(fmt::format("it answered HTTP {} for its events", response.status));
  }

  void on_body(std::string_view piece) override {
    lines_.feed(piece, [&](const std::optional<std::string>& line) {
      // Each run of a health check makes three of these.
      if (!string_member(parse_own_json(line.value_or("")), "Action").starts_with("exec_"))
        on_change_();
    });
  }

  void on_complete() override { on_end_("it has ended its stream of events"); }
  void on_failure(const std::string& cause, bool /*was_sent*/) override { on_end_(cause); }

private:
  std::string authority_;
  secret target_;
  std::function<void()> on_change_;
  std::function<void(const std::string&)> on_end_;
  line_splitter lines_{limits::fetched_bytes};
};

class docker_watcher final : public watcher {
public:
  docker_watcher(watch_setup given, http::client& connections, outlet out)
    : watcher(std::move(given), connections, std::move(out)) {
    const auto& url = setup().order.url.reveal();
    socket_ = url.starts_with(socket_scheme) ? url.substr(socket_scheme.size()) : "";
    root_ = socket_.empty() ? boost::trim_right_copy_if(url, boost::is_any_of("/"))
                            : "http://localhost";
    origin_ = http::origin_of(boost::urls::parse_uri(root_).value());
    origin_.socket = socket_;
    origin_.ca_file = setup().order.ca_file;
  }

  ~docker_watcher() override { docker_watcher::disconnect(); }

private:
  /// Engines deprecate paths without a version, and refuse a version that is too old for them.
  void begin() override {
    get(root_ + "/version", [this](const boost::json::value& answer) {
      const auto version = string_member(answer, "ApiVersion");
      if (version.empty() || version.find_first_not_of("0123456789.") != std::string::npos)
        return give_up("it does not answer as a Docker engine", health_state::unknown);
      api_ = fmt::format("{}/v{}", root_, version);
      const auto url = api_ + "/events?filters=%7B%22type%22%3A%5B%22container%22%5D%7D";
      events_ = std::make_shared<event_stream>(
          boost::urls::parse_uri(url).value(), later([this] { want_list(); }),
          later([this](const std::string& cause) { give_up(cause); }));
      connections().send(origin_, events_);
      resync();
    });
  }

  void disconnect() override {
    is_listing_ = is_outdated_ = false;
    if (const auto events = std::exchange(events_, nullptr))
      events->abort();
  }

  void resync() {
    wait(limits::resync_pause, [this] {
      want_list();
      resync();
    });
  }

  void want_list() {
    is_outdated_ = true;
    if (!std::exchange(is_listing_, true))
      wait(limits::graph_pause, [this] { list(); });
  }

  void list() {
    is_outdated_ = false;
    get(api_ + "/containers/json?all=true", [this](const boost::json::value& answer) {
      if (!answer.is_array())
        return give_up("its list of containers is no JSON array", health_state::unknown);
      report_found(containers_region(answer.get_array(), setup().id, origin_.host));
      is_listing_ = false;
      if (is_outdated_)
        want_list();
    });
  }

  void get(std::string url, const std::function<void(const boost::json::value&)>& take) {
    http::fetch(connections(),
                {.url = std::move(url),
                 .ca_file = origin_.ca_file,
                 .public_only = false,
                 .socket = socket_,
                 .most_bytes = limits::source_bytes},
                later([this, take](const outcome<http::fetched>& answer) {
                  if (!answer)
                    give_up(answer.error().message);
                  else if (answer->status != 200)
                    give_up(fmt::format("it answered HTTP {}", answer->status),
                            health_state::unknown);
                  else
                    take(answer->body);
                }));
  }

  std::string socket_;
  std::string root_;
  network_origin origin_;
  /// `root_` with the engine's version.
  std::string api_;
  std::shared_ptr<event_stream> events_;
  bool is_listing_ = false;
  bool is_outdated_ = false;
};

} // namespace

watcher_ptr watch_docker(watch_setup setup, http::client& connections, outlet out) {
  return std::make_shared<docker_watcher>(std::move(setup), connections, std::move(out));
}

} // namespace fleetgate::discovery
