#include "tests/unit/virtual_node.hpp"

#include "adapters/inspection/inspector.hpp"
#include "adapters/inspection/log_book.hpp"
#include "adapters/search/finder.hpp"
#include "messages/child_messages.hpp"
#include "messages/wire/compose.hpp"

#include <fmt/format.h>

namespace fleetgate::testing {
namespace {

namespace json = boost::json;

std::string tool_list(const scripted_server& server) {
  json::array tools;
  for (const auto& name : server.tools)
    tools.push_back(json::object{{"name", name}, {"inputSchema", {{"type", "object"}}}});
  return json::serialize(json::object{{"tools", tools}});
}

} // namespace

struct virtual_node::link {
  virtual_node& node;
  scripted_server& server;
  child_handle child;

  void on(const to_server& order) const {
    node.transcript.push_back(order.text.str());
    const auto message = compose::as_message(order.text);
    const auto reply = [&](std::string_view result) {
      if (!server.hangs)
        tell(child, from_server{compose::as_message(compose::result(message->id(), result))});
    };
    if (order.method == rpc_method::discover && !server.ignores_discover)
      reply(R"({"supportedVersions":["2026-07-28"],"capabilities":{"tools":{}}})");
    else if (order.method == rpc_method::tools_list)
      reply(tool_list(server));
    else if (!target_key(order.method).empty())
      server.calls.push_back({child, message});
    else if (order.method == rpc_method::cancelled)
      server.cancelled.emplace_back(message->get("requestId"));
  }

  void on(close_link /*order*/) {
    --server.running;
    tell(std::exchange(child, nullptr), link_closed{"exited with status 0"});
  }

  static void on(open_server_stream /*order*/) {}
  static void on(abort_transfer /*order*/) {}
};

struct virtual_node::outside_world {
  virtual_node& node;

  void on(const commit& order) const {
    if (auto written = node.write(order))
      tell(order.supervisor, commit_acknowledged{order.ticket, std::move(*written)});
  }

  void on(const open_link& order) const {
    auto& server = node.servers[order.server->entry.name];
    ++server.starts;
    if (server.fails_to_start)
      return tell(order.child, link_closed{"could not be started"});
    ++server.running;
    server.last_start = order;
    tell(order.child, link_opened{spawn_fake<link_handle>(
                          node.loop_, std::make_shared<link>(link{node, server, order.child}))});
  }

  void on(const to_client& message) const {
    node.transcript.push_back(message.text.str());
    if (message.last)
      CHECK(node.answers_.emplace(message.exchange, message.text.str()).second);
  }

  static void on(check_launcher order) { tell(order.from, control_reply{std::move(order.report)}); }
  static void on(const read_store& /*order*/) {}
  void on(session_opened opened) const { node.opened_ = std::move(opened.session); }
  void on(const session_refused& /*refused*/) const { node.opened_ = nullptr; }
  void on(control_reply reply) const { node.last_report = std::move(reply.report); }
  void on(node_stopped /*notice*/) const { node.has_stopped = true; }
};

void virtual_node::saboteur::on_begin(step& next) {
  if (target == next.message.type()) {
    next.fault = stepped_loop::injected;
    target.reset();
  }
}

virtual_node::virtual_node(snapshot_ptr catalog, const fleet_policy& policy)
  : world_(std::make_shared<outside_world>(outside_world{*this})),
    client_(spawn_fake<client_handle>(loop_, world_)) {
  if (!catalog)
    catalog = std::make_shared<const snapshot>(snapshot{stamp_of({}, 0)});
  supervisor_ = spawn_supervisor(loop_, loop_,
                                 {spawn_fake<store_handle>(loop_, world_),
                                  spawn_fake<connector_handle>(loop_, world_),
                                  spawn_log_book(loop_),
                                  spawn_inspector(loop_),
                                  spawn_fake<audit_handle>(loop_, audit),
                                  spawn_fake<host_handle>(loop_, world_),
                                  {},
                                  spawn_finder(loop_)},
                                 catalog, policy);
  loop_.settle();
}

/// Every test also shows that its node can stop, whatever it was doing.
virtual_node::~virtual_node() {
  tell(supervisor_, shut_down{});
  pass(limits::drain_time + 2 * limits::acknowledgement_wait);
  CHECK(has_stopped);
  for (auto& [name, server] : servers)
    CHECK(server.running == 0);
  servers.clear();
}

std::optional<control_report> virtual_node::control(control_command command,
                                                    std::string_view principal) {
  last_report.reset();
  tell(supervisor_, control_request{caller_named(principal), std::move(command), client_});
  loop_.settle();
  return last_report;
}

server_entry virtual_node::entry(const std::string& name, server_settings settings) {
  return {.name = name, .how = process_launch{name}, .settings = std::move(settings)};
}

void virtual_node::add(const std::string& name, server_settings settings) {
  const auto report = control(import_servers{"fleet.json", {entry(name, std::move(settings))}});
  REQUIRE(std::holds_alternative<import_report>(report.value()));
}

fleet_report virtual_node::fleet() {
  return std::get<fleet_report>(control(report_fleet{}).value());
}

actor_status virtual_node::status_of(std::string_view kind) {
  const auto actors = std::get<actor_report>(control(report_actors{}).value()).actors;
  const auto found = std::ranges::find(actors, kind, &actor_status::kind);
  REQUIRE(found != actors.end());
  return *found;
}

session_handle virtual_node::open(std::string_view principal, std::string directory) {
  audience who{caller_named(principal), {std::move(directory)}, std::to_string(++last_exchange_)};
  tell(supervisor_, open_session{std::move(who), {client_}});
  loop_.settle();
  return std::exchange(opened_, nullptr);
}

void virtual_node::close(const session_handle& session) {
  tell(session, close_session{});
  loop_.settle();
}

std::uint64_t virtual_node::request(const session_handle& session, std::string_view method,
                                    std::string_view members) {
  const auto text =
      fmt::format(R"({{"jsonrpc":"2.0","id":1,"method":"{}","params":{{{}"_meta":{}}}}})", method,
                  members, json::serialize(compose::own_request_meta()));
  tell(session, from_client{compose::as_message(splice{text}), {client_, ++last_exchange_}});
  loop_.settle();
  return last_exchange_;
}

std::uint64_t virtual_node::call(const session_handle& session, const std::string& tool) {
  return request(session, "tools/call", fmt::format(R"("name":"{}",)", tool));
}

void virtual_node::drop(const session_handle& session, std::uint64_t exchange) {
  tell(session, exchange_dropped{exchange});
  loop_.settle();
}

json::value virtual_node::answer_to(std::uint64_t exchange) const {
  const auto found = answers_.find(exchange);
  return found == answers_.end() ? json::value() : json::parse(found->second);
}

std::vector<std::string> virtual_node::tool_names(const session_handle& session) {
  const auto listed = answer_to(request(session, "tools/list"));
  std::vector<std::string> names;
  for (const auto& tool : listed.at_pointer("/result/tools").as_array())
    names.emplace_back(tool.at("name").as_string());
  return names;
}

void virtual_node::send(const scripted_server::call& call, const splice& message) {
  tell(call.child, from_server{compose::as_message(message)});
  loop_.settle();
}

void virtual_node::answer(const scripted_server::call& call, std::string_view result) {
  send(call, compose::result(call.request->id(), result));
}

void virtual_node::announce_change(const scripted_server::call& call) {
  send(call, compose::notification(rpc_method::tools_changed));
}

void virtual_node::crash(const scripted_server::call& call) {
  for (auto& [name, server] : servers)
    if (std::ranges::count(server.calls, call.child, &scripted_server::call::child) > 0)
      --server.running;
  tell(call.child, link_closed{"was ended by SIGKILL"});
  loop_.settle();
}

failure failure_of(const boost::json::value& answer) {
  CHECK(answer.at_pointer("/result/isError") == true);
  return failure_from_json(answer.at_pointer("/result/_meta/fleetgate~1error")).value();
}

failure failure_in(const std::optional<control_report>& report) {
  REQUIRE(std::holds_alternative<failure>(report.value()));
  return std::get<failure>(report.value());
}

} // namespace fleetgate::testing
