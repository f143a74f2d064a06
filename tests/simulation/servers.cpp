#include "tests/simulation/servers.hpp"

#include "messages/text.hpp"
#include "messages/wire/compose.hpp"
#include "tests/support/fakes.hpp"

namespace fleetgate::simulation {
namespace {

std::string tag_of(const rpc_message& call) {
  return raw::text(raw::find(call.get("arguments"), "tag"));
}

std::string form_for(const std::string& tag) {
  return fmt::format(R"({{"message":"{}","requestedSchema":{{"type":"object"}}}})", tag);
}

} // namespace

/// One process or upstream session. A pipe keeps its messages in order, and HTTP does not.
class servers::link : public std::enable_shared_from_this<link> {
public:
  link(servers& all, std::string server_name, child_handle child)
    : name(std::move(server_name)), all_(all), outside_(all.outside_),
      server_(all.servers_.at(name)), child_(std::move(child)) {}

  const std::string name;
  bool hangs = false;

  void on(const to_server& order) {
    const auto message = compose::as_message(order.text);
    if (!child_)
      return;
    if (!order.is_request)
      tell(child_, transfer_accepted{order.transfer});
    if (order.method == rpc_method::tools_call && server_.is_remote && !server_.is_modern &&
        outside_.strikes(15))
      return send(transfer_failed{order.transfer,
                                  transfer_fault::stale_session,
                                  {failure_code::child_unavailable, "forgot the session"}});
    if (order.method == rpc_method::tools_call)
      outside_.books.on_delivered(tag_of(*message), !message->get("inputResponses").empty());
    if (hangs && (!server_.is_remote || outside_.has_faults))
      return;
    if (message->is_request())
      serve(message);
    else if (const auto call = asking_.extract(std::string{message->id()}))
      finish_call(call.mapped(), {});
  }

  void on(const open_server_stream& order) { send(transfer_accepted{order.transfer}); }
  static void on(abort_transfer /*order*/) {}

  void on(close_link /*order*/) {
    const auto delay = hangs ? 2 * limits::process_exit_wait : outside_.latency();
    outside_.after(delay, [self = shared_from_this()] { self->end("exited with status 0"); });
  }

  void end(const std::string& cause) {
    if (child_)
      tell(std::exchange(child_, nullptr), link_closed{cause});
    asking_.clear();
    all_.links_.remove(shared_from_this());
  }

  void announce_change() {
    if (!hangs || server_.is_remote)
      say(compose::notification(rpc_method::tools_changed));
  }

private:
  /// The server takes `work` before the message sets out.
  void send(auto message, milliseconds work = {}) {
    outside_.after(work, [self = shared_from_this(), this, message = std::move(message)] {
      const auto arrival = outside_.now() + outside_.latency();
      last_arrival_ = server_.is_remote ? arrival : std::max(arrival, last_arrival_);
      outside_.at(last_arrival_, [self, message] { tell(self->child_, message); });
    });
  }

  void say(const splice& text, const rpc_message_ptr& request = nullptr, milliseconds work = {}) {
    const auto stream = request && server_.is_remote ? to_number<std::uint64_t>(request->id()) : 0;
    send(from_server{compose::as_message(text), stream.value()}, work);
  }

  void answer(const rpc_message_ptr& request, std::string_view result, milliseconds work = {}) {
    say(compose::result(request->id(), result), request, work);
  }

  void serve(const rpc_message_ptr& request) {
    constexpr std::string_view capabilities =
        R"("capabilities":{"tools":{"listChanged":true},"resources":{"subscribe":true}})";
    const auto method = request->method();
    if (method == (server_.is_modern ? rpc_method::initialize : rpc_method::discover))
      say(compose::error(request->id(), rpc_code::method_not_found, "Method not found"), request);
    else if (method == rpc_method::discover)
      answer(request, fmt::format(R"({{"supportedVersions":["2026-07-28"],{}}})", capabilities));
    else if (method == rpc_method::initialize)
      answer(request, fmt::format(R"({{"protocolVersion":"2025-11-25",{}}})", capabilities));
    else if (method == rpc_method::tools_list)
      answer(request,
             fmt::format(R"({{"tools":[{{"name":"call","inputSchema":{{"type":"object",)"
                         R"("properties":{{"zone":{{"type":"string","x-mcp-header":"Zone"}}}}}}}},)"
                         R"({{"name":"first{0}","inputSchema":{{"type":"object"}}}},)"
                         R"({{"name":"second{0}","inputSchema":{{"type":"object"}}}}]}})",
                         server_.version));
    else if (method == rpc_method::resources_list)
      answer(request, fmt::format(R"({{"resources":[{{"uri":"sim://{}","name":"it"}}]}})", name));
    else if (method == rpc_method::templates_list)
      answer(request, R"({"resourceTemplates":[]})");
    else if (method == rpc_method::listen)
      say(compose::notification(rpc_method::listen_acknowledged,
                                fmt::format(R"({{"notifications":{},{}}})",
                                            request->get("notifications"),
                                            compose::subscription_meta(request->id()))),
          request);
    else if (method == rpc_method::tools_call)
      begin_call(request);
    else
      answer(request, "{}");
  }

  void begin_call(const rpc_message_ptr& call) {
    const auto tag = tag_of(*call);
    outside_.books.expect(raw::says(raw::find(call->get("arguments"), "zone"), "payload-" + name),
                          "{} has reached {}, which it was not for", tag, name);
    if (!outside_.has_faults)
      return finish_call(call, {});
    if (outside_.strikes(12))
      return;
    if (outside_.strikes(25))
      return all_.crash_one();
    if (server_.is_remote && outside_.strikes(8))
      return send(transfer_failed{to_number<std::uint64_t>(call->id()).value(),
                                  transfer_fault::broken,
                                  {failure_code::child_unavailable, "broke off", false, true}});
    if (call->get("inputResponses").empty() && outside_.chance.one_in(6))
      return ask_for_input(call);
    const auto work = outside_.chance.up_to(seconds{outside_.chance.one_in(4) ? 8 : 1});
    const auto token = call->get_meta(meta_key::progress_token);
    for (seconds passed{}; !token.empty() && passed < work; ++passed)
      say(compose::notification(
              rpc_method::progress,
              fmt::format(R"({{"progressToken":{},"progress":{},"message":"{}"}})", token,
                          passed.count(), tag)),
          call, passed);
    finish_call(call, work);
    if (outside_.strikes(20))
      finish_call(call, work + outside_.latency());
  }

  void ask_for_input(const rpc_message_ptr& call) {
    const auto form = form_for(tag_of(*call));
    if (server_.is_modern)
      return answer(
          call, fmt::format(
                    R"({{"resultType":"input_required","requestState":"payload-state",)"
                    R"("inputRequests":{{"form":{{"method":"elicitation/create","params":{}}}}}}})",
                    form));
    const auto id = std::to_string(++last_question_);
    asking_.emplace(id, call);
    say(compose::request(id, R"("elicitation/create")", form), call);
  }

  void finish_call(const rpc_message_ptr& call, milliseconds work) {
    const auto tag = tag_of(*call);
    if (outside_.chance.one_in(10))
      send(server_logged{name, {"handled " + tag}}, work);
    if (outside_.strikes(12))
      return say(compose::error(call->id(), 7, tag), call, work);
    answer(
        call,
        fmt::format(
            R"({{"content":[{{"type":"text","text":"{}"}},{{"type":"text","text":"key {}"}}]{}}})",
            tag, server_secret,
            outside_.strikes(20)
                ? fmt::format(R"(,"task":{{"taskId":"{}","ttl":90000}})", call->id())
                : ""),
        work);
  }

  servers& all_;
  world& outside_;
  const server& server_;
  /// Null once it has ended.
  child_handle child_;
  time_point last_arrival_;
  /// The calls that wait for an answer to their question, by its id.
  std::map<std::string, rpc_message_ptr> asking_;
  int last_question_ = 0;
};

servers::servers(world& outside) : outside_(outside) {
  for (const auto* const name : names)
    servers_[name] = {outside.chance.one_in(2), outside.chance.one_in(3)};
}

server_entry servers::entry_of(const std::string& name) {
  auto& chance = outside_.chance;
  const secret_map key{{"Key", secret{std::string{server_secret}}}};
  server_entry entry{.name = name,
                     .how = process_launch{.command = name, .environment = key},
                     .settings = {.isolation = static_cast<isolation_mode>(chance.below(4)),
                                  .timeout = seconds{2 + chance.below(5)},
                                  .start_timeout = seconds{5},
                                  .max_concurrency = 1 + chance.below(4)}};
  if (servers_.at(name).is_remote)
    entry.how = remote_launch{secret{"https://example.org/mcp"}, key};
  if (chance.one_in(3))
    entry.settings.idle_stop = seconds{1 + chance.below(5)};
  return entry;
}

std::set<std::string> servers::tools_of(const std::string& name) const {
  const auto version = servers_.at(name).version;
  return {name + "__call", fmt::format("{}__first{}", name, version),
          fmt::format("{}__second{}", name, version)};
}

void servers::on(const open_link& order) {
  outside_.books.track(order.child.address());
  outside_.after(outside_.latency(), [this, order] {
    if (outside_.strikes(8))
      return tell(order.child, link_closed{"could not be started: out of memory"});
    const auto made = std::make_shared<link>(*this, order.server->entry.name, order.child);
    made->hangs = outside_.strikes(20);
    links_.push_back(made);
    tell(order.child, link_opened{testing::spawn_fake<link_handle>(outside_, made)});
  });
}

void servers::change_lists(const std::string& name) {
  ++servers_.at(name).version;
  for (const auto& open : links_)
    if (open->name == name)
      open->announce_change();
}

void servers::crash_one() {
  if (links_.empty())
    return;
  ++outside_.books.counts["crashes"];
  std::shared_ptr{outside_.chance.pick(links_)}->end("was ended by SIGKILL");
}

void servers::hang_one() {
  if (links_.empty())
    return;
  ++outside_.books.counts["hangs"];
  outside_.chance.pick(links_)->hangs = true;
}

} // namespace fleetgate::simulation
