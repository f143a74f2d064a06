#include "adapters/config/document.hpp"
#include "adapters/discovery/home_model.hpp"
#include "adapters/discovery/watcher.hpp"
#include "adapters/http/websocket.hpp"
#include "messages/own_json.hpp"

#include <boost/algorithm/string.hpp>
#include <boost/json.hpp>
#include <fmt/format.h>

namespace fleetgate::discovery {
namespace {

namespace json = boost::json;
using list_reader = void (home_model::*)(const json::array&);

constexpr std::array<std::pair<const char*, list_reader>, 4> home_lists{{
    {"config_entries/get", &home_model::set_integrations},
    {"config/device_registry/list", &home_model::set_devices},
    {"config/entity_registry/list", &home_model::set_entities},
    {"get_states", &home_model::set_states},
}};

/// Speaks Home Assistant's WebSocket API. States are followed one by one. Events of the registries
/// do not carry the new values, so after those all is read again.
class home_watcher final : public watcher {
public:
  using watcher::watcher;

private:
  void begin() override {
    const auto& order = setup().order;
    const auto root = order.url.reveal().substr(0, order.url.reveal().find_first_of("?#"));
    socket_ = http::open_websocket(
        connections().io(),
        {boost::trim_right_copy_if(root, boost::is_any_of("/")) + "/api/websocket", order.ca_file,
         limits::source_bytes, later([this](std::string_view text) { on_message(text); }),
         later([this](const std::string& cause, int status) { on_end(cause, status); })});
    was_heard_ = true;
    wait(limits::source_ping, [this] { check_pulse(); });
  }

  void disconnect() override {
    socket_.reset();
    awaited_.clear();
    is_inside_ = is_reading_ = is_outdated_ = report_is_planned_ = false;
  }

  /// A proxy answers 5xx for one that is down.
  void on_end(const std::string& cause, int status) {
    if (status > 0 && status < 500)
      give_up(cause + R"(; its "url" must be its address with no page)", health_state::unknown);
    else
      give_up(cause);
  }

  void check_pulse() {
    if (!std::exchange(was_heard_, false) || !is_inside_)
      return give_up("it has stopped answering");
    send({{"type", "ping"}});
    wait(limits::source_ping, [this] { check_pulse(); });
  }

  std::int64_t send(json::object command) {
    command["id"] = ++last_id_;
    socket_->send(json::serialize(command));
    return last_id_;
  }

  void on_message(std::string_view text) {
    was_heard_ = true;
    json::parse_options options;
    options.max_depth = limits::json_depth;
    json::error_code gives_null;
    const auto message = json::parse(text, gives_null, {}, options);
    const auto type = string_member(message, "type");
    if (type == "event")
      on_event(config::member(message, {"event"}));
    else if (type == "result")
      on_result(message);
    else if (type == "auth_required")
      socket_->send(json::serialize(
          json::object{{"type", "auth"}, {"access_token", setup().order.token.reveal()}}));
    else if (type == "auth_ok")
      subscribe();
    else if (type == "auth_invalid")
      give_up("it has refused the token; mend it, and import the file again", health_state::unknown,
              limits::refused_source_retry);
    else if (type.empty())
      give_up("it does not answer as Home Assistant", health_state::unknown);
  }

  void subscribe() {
    is_inside_ = true;
    for (const auto* event :
         {"state_changed", "device_registry_updated", "entity_registry_updated"})
      send({{"type", "subscribe_events"}, {"event_type", event}});
    send({{"type", "config_entries/subscribe"}});
    resync();
  }

  void resync() {
    want_lists();
    wait(limits::resync_pause, [this] { resync(); });
  }

  void want_lists() {
    is_outdated_ = true;
    if (std::exchange(is_reading_, true))
      return;
    wait(limits::graph_pause, [this] {
      is_outdated_ = false;
      for (const auto& [command, reader] : home_lists)
        awaited_[send({{"type", command}})] = reader;
    });
  }

  /// While it starts, it does not yet know all commands.
  void on_result(const json::value& message) {
    if (config::member(message, {"success"}) != true)
      return give_up("it has refused a command, and may be starting", health_state::unknown);
    json::error_code gives_zero;
    const auto list =
        awaited_.extract(config::member(message, {"id"}).to_number<std::int64_t>(gives_zero));
    if (!list)
      return;
    (model_.*list.mapped())(config::array_at(message, {"result"}));
    if (!awaited_.empty())
      return;
    is_reading_ = false;
    report();
    if (is_outdated_)
      want_lists();
  }

  void on_event(const json::value& event) {
    if (string_member(event, "event_type") != "state_changed")
      return want_lists();
    if (model_.change_state(config::member(event, {"data"})) && !is_reading_ &&
        !std::exchange(report_is_planned_, true))
      wait(limits::graph_pause, [this] {
        report_is_planned_ = false;
        if (!is_reading_)
          report();
      });
  }

  void report() {
    const auto& id = setup().id;
    report_found(
        model_.to_region(id, setup().qualifies_names ? fmt::format("{}.", name_in(id)) : ""));
  }

  std::shared_ptr<http::websocket> socket_;
  home_model model_;
  std::int64_t last_id_ = 0;
  std::map<std::int64_t, list_reader> awaited_;
  bool was_heard_ = false;
  /// It has taken the token.
  bool is_inside_ = false;
  bool is_reading_ = false;
  bool is_outdated_ = false;
  bool report_is_planned_ = false;
};

} // namespace

watcher_ptr watch_home_assistant(watch_setup setup, http::client& connections, outlet out) {
  return std::make_shared<home_watcher>(std::move(setup), connections, std::move(out));
}

} // namespace fleetgate::discovery
