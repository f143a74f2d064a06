#include "adapters/discovery/addresses.hpp"
#include "adapters/discovery/watcher.hpp"
#include "adapters/http/fetch.hpp"

#include <fmt/format.h>

namespace fleetgate::discovery {
namespace {

/// A check has no credentials, so a server that asks for them is doing its work.
health_state health_for(int status) {
  if (status < 400 || status == 401 || status == 403)
    return health_state::healthy;
  return status < 500 ? health_state::degraded : health_state::down;
}

class health_watcher final : public watcher {
public:
  using watcher::watcher;

private:
  void begin() override {
    const auto& order = setup().order;
    const auto& url = order.url.reveal();
    if (url.starts_with("http://") || url.starts_with("https://"))
      return http::fetch(
          connections(),
          {.url = url, .ca_file = order.ca_file, .public_only = false, .wants_head_alone = true},
          later([this](const outcome<http::fetched>& answer) { on_answer(answer); }));
    const auto where = host_of(url).value();
    dial(connections().io(), {where.host, where.port},
         later([this](const outcome<channel_ptr>& stream) { on_connection(stream); }));
  }

  void on_answer(const outcome<http::fetched>& answer) {
    if (!answer)
      return fail(answer.error());
    conclude(health_for(answer->status), fmt::format("its check got HTTP {}", answer->status));
  }

  void on_connection(const outcome<channel_ptr>& stream) {
    if (!stream)
      return fail(stream.error());
    (*stream)->close();
    conclude(health_state::healthy, "its check made a connection");
  }

  void fail(const failure& problem) {
    conclude(health_state::down, public_label("its check failed: " + problem.message));
  }

  void conclude(health_state health, std::string evidence) {
    const auto interval = setup().order.interval;
    report_health(health, std::move(evidence), interval + limits::source_lifetime);
    begin_after(interval);
  }
};

} // namespace

watcher_ptr watch_health(watch_setup setup, http::client& connections, outlet out) {
  return std::make_shared<health_watcher>(std::move(setup), connections, std::move(out));
}

} // namespace fleetgate::discovery
