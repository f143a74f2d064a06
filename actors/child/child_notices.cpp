#include "actors/child/child_actor.hpp"
#include "actors/child/upstream.hpp"
#include "messages/redactor.hpp"
#include "messages/text.hpp"
#include "messages/wire/compose.hpp"

#include <fmt/format.h>

#include <set>

namespace fleetgate {
namespace {

bool is_subscription(const open_call& call) {
  return call.sent && call.order.request->method() == rpc_method::subscribe;
}

std::string log_line(const rpc_message& message) {
  const auto data = message.get("data");
  return fmt::format("{}: {}", raw::text(message.get("level")),
                     raw::is_string(data) ? raw::text(data) : std::string{data});
}

std::string uri_member(const std::string& uri) {
  return R"("uri":)" + raw::quote(uri);
}

} // namespace

// -- Requests -------------------------------------------------------------------------------------

void child::on_request(const rpc_message_ptr& request, std::uint64_t stream) {
  const auto method = request->method();
  if (method == rpc_method::ping)
    return send_answer(compose::result(request->id(), "{}"));
  const auto to = state_.callers.find(*request, stream, state_.calls, now());
  if (method == rpc_method::roots_list)
    return on_roots_request(request, to);
  if (method != rpc_method::sample && method != rpc_method::elicit)
    return send_answer(
        compose::error(request->id(), rpc_code::method_not_found, "Method not found"));
  pass_question(request, to);
}

void child::on_roots_request(const rpc_message_ptr& request, const std::optional<addressee>& to) {
  auto& binding = state_.binding;
  // Roots that one call has lent are not those of another that was open already.
  const bool may_use_bound = binding.borrower() == 0 || (to && to->call == binding.borrower());
  const auto& roots = state_.setup.roots_on_request ? binding.result() : state_.setup.roots;
  if (!roots.empty() && may_use_bound) {
    state_.roots_applied = now() + limits::roots_settle;
    return send_answer(compose::result(request->id(), roots));
  }
  if (!state_.setup.roots_on_request)
    return send_answer(
        compose::error(request->id(), rpc_code::method_not_found, "The client has given no roots"));
  state_.roots_applied = now();
  const bool asks_by_itself = !to && !state_.calls.has_sent();
  if (to)
    binding.on_asked_during(to->call);
  else if (const auto earlier = binding.on_asked(asks_by_itself ? request : nullptr))
    pass_question(earlier, std::nullopt);
  if (!asks_by_itself)
    pass_question(request, to);
}

void child::pass_question(const rpc_message_ptr& request, const std::optional<addressee>& to) {
  if (!to)
    return send_answer(
        compose::error(request->id(), rpc_code::internal_error,
                       "The gateway cannot tell which of its callers this request is for"));
  state_.callers.on_asked(request->id(), *to, now());
  tell(to->session, server_asked{to->exchange, request, self(), state_.greetings});
}

void child::on(const answer_server& answer) {
  const auto& request = *answer.question.request;
  if (answer.question.greeting != state_.greetings || !state_.link ||
      state_.phase >= link_phase::closing)
    return;
  const auto to = state_.callers.on_settled(request.id());
  if (request.method() == rpc_method::roots_list && !answer.is_error && to &&
      to->call == state_.binding.borrower())
    state_.binding.bind(answer.body.view());
  auto text = compose::open_answer(request.id(), answer.is_error ? "error" : "result");
  text << answer.body << "}";
  send_answer(std::move(text));
}

void child::send_answer(splice text) {
  tell(state_.link, to_server{.transfer = state_.next_id++,
                              .text = std::move(text),
                              .is_request = false,
                              .version = state_.traits.version});
}

/// Once the call that brought the roots has ended, the server is told not to keep them.
void child::take_back_roots() {
  if (state_.binding.borrower() == 0 || state_.calls.find(state_.binding.borrower()) != nullptr)
    return;
  state_.binding = {};
  state_.roots_applied = now() + limits::roots_settle;
  tell(state_.link,
       upstream::notify(state_.next_id++, rpc_method::roots_changed, state_.traits.version));
}

/// Returns whether the next queued call may go now. One that may never go here is sent back.
bool child::clear_next_call() {
  // After a pause of the whole process, calls can come before the news that the claim is lost.
  if (state_.claimed_until && now() >= *state_.claimed_until)
    return false;
  while (state_.calls.has_queued()) {
    const auto& [id, call] = state_.calls.next_queued();
    // A subscription comes with `subscriptions/listen`, which cannot be asked for roots.
    if (call.order.request->method() == rpc_method::subscribe)
      return !awaits_twin(call);
    if (!state_.setup.roots_on_request)
      return true;
    const auto roots = call.order.roots;
    if (!state_.binding.admits(roots.view(), !state_.calls.has_sent())) {
      const auto order = state_.calls.take(id).value().order;
      tell(order.session, call_needs_roots{order.exchange});
      continue;
    }
    if (const auto question = state_.binding.bind(roots.view())) {
      send_answer(compose::result(question->id(), roots.view()));
      state_.roots_applied = now() + limits::roots_settle;
    }
    if (state_.roots_applied == never || now() >= state_.roots_applied)
      return true;
    wake_by(state_.roots_applied);
    return false;
  }
  return false;
}

// -- Notifications --------------------------------------------------------------------------------

void child::on_notification(const rpc_message_ptr& notification, std::uint64_t stream) {
  const auto& server = state_.setup.server->id;
  switch (notification->method()) {
  case rpc_method::progress:
    on_progress(notification);
    break;
  case rpc_method::tools_changed:
  case rpc_method::resources_changed:
  case rpc_method::prompts_changed:
    state_.lists.on_change_notice();
    break;
  case rpc_method::listen_acknowledged:
    on_listening(*notification);
    break;
  case rpc_method::resource_updated:
    // While one subscription takes over from another, both carry the update.
    if (const auto id = to_number<std::uint64_t>(notification->get_meta(meta_key::subscription));
        !id || *id == state_.listening)
      for (const auto& session : state_.subscribed.of(raw::text(notification->get("uri"))))
        tell(session, server_noticed{0, notification, self(), server});
    break;
  case rpc_method::cancelled:
    if (const auto to = state_.callers.on_settled(notification->get("requestId")))
      tell(to->session, server_noticed{to->exchange, notification, self(), server});
    break;
  case rpc_method::log_message:
  case rpc_method::task_status:
  case rpc_method::elicitation_complete:
    if (const auto to = state_.callers.find(*notification, stream, state_.calls, now()))
      tell(to->session, server_noticed{to->exchange, notification, self(), server});
    else if (notification->method() == rpc_method::log_message)
      log(log_line(*notification));
    break;
  default:
    break;
  }
}

void child::log(const std::string& line) const {
  const auto& server = *state_.setup.server;
  tell(state_.setup.log,
       server_logged{server.id,
                     {printable(redactor{server.entry.how}(line), limits::log_line_bytes)}});
}

/// A legacy server has one level for all its callers, so it gets the lowest, and sessions filter.
void child::lower_log_level(std::optional<log_level> wanted) {
  if (!wanted || is_modern(state_.traits.version) || !state_.traits.logs ||
      (state_.level && *state_.level <= *wanted))
    return;
  state_.level = wanted;
  tell(state_.link,
       upstream::ask(state_.next_id++, rpc_method::set_level, state_.traits.version,
                     fmt::format(R"("level":"{}")", boost::describe::enum_to_string(*wanted, ""))));
}

// -- Subscriptions --------------------------------------------------------------------------------

/// Whether a subscription should wait a moment for one to the same resource, to share it.
bool child::awaits_twin(const open_call& call) {
  const auto twins = state_.calls.select([&](const open_call& other) {
    return is_subscription(other) && other.order.target.view() == call.order.target.view();
  });
  if (twins.empty())
    return false;
  // Other calls wait behind it, so the moment is short.
  const auto until = state_.calls.find(twins.front())->sent_at + limits::twin_wait;
  if (now() < until)
    wake_by(until);
  return now() < until;
}

/// Returns whether this call, which counts as sent, needs no request of its own.
bool child::share_subscription(std::uint64_t id, const open_call& call) {
  if (state_.subscribed.contains(raw::text(call.order.target.view()))) {
    on_answer(id, compose::as_message(compose::result("0", "{}")));
    return true;
  }
  // A modern server takes all URIs at once, in a new `subscriptions/listen`.
  state_.filter_changed = is_modern(state_.traits.version);
  return state_.filter_changed;
}

void child::on_listening(const rpc_message& acknowledgement) {
  const auto id = to_number<std::uint64_t>(acknowledgement.get_meta(meta_key::subscription));
  if (id.value_or(state_.watch.transfer()) != state_.watch.transfer())
    return;
  if (const auto before = std::exchange(state_.listening, state_.watch.transfer());
      before != 0 && before != state_.listening)
    withdraw(before);
  on(transfer_accepted{state_.listening});
  settle_subscriptions(raw::find(acknowledgement.get("notifications"), "resourceSubscriptions"));
}

/// Answers the calls that wait for a modern server to acknowledge their URIs.
void child::settle_subscriptions(std::string_view honoured) {
  if (!is_modern(state_.traits.version) || state_.filter_changed)
    return;
  std::set<std::string> uris;
  for (const auto uri : raw::elements(honoured))
    uris.insert(raw::text(uri));
  for (const auto id : state_.calls.select(is_subscription)) {
    if (uris.contains(raw::text(state_.calls.find(id)->order.target.view())))
      on_answer(id, compose::as_message(compose::result("0", "{}")));
    else
      fail_transfer(id, {failure_code::invalid_input, "does not send updates of this resource"});
  }
}

std::string child::listen_filter() const {
  std::vector<std::string> filter;
  for (const auto which : announced_families)
    if (state_.traits.offers[which])
      filter.push_back(fmt::format(R"("{}":true)", terms[which].filter));
  std::set<std::string> uris;
  for (const auto& uri : state_.subscribed.uris())
    uris.insert(raw::quote(uri));
  for (const auto id : state_.calls.select(is_subscription))
    uris.insert(raw::quote(raw::text(state_.calls.find(id)->order.target.view())));
  if (!uris.empty())
    filter.push_back(fmt::format(R"("resourceSubscriptions":[{}])", fmt::join(uris, ",")));
  return fmt::format(R"("notifications":{{{}}})", fmt::join(filter, ","));
}

void child::renew_subscriptions() {
  if (!is_modern(state_.traits.version))
    for (const auto& uri : state_.subscribed.uris())
      tell(state_.link, upstream::ask(state_.next_id++, rpc_method::subscribe,
                                      state_.traits.version, uri_member(uri)));
}

void child::on(const end_subscription& ended) {
  if (!state_.subscribed.remove(ended.uri, ended.session) || state_.phase != link_phase::ready)
    return;
  if (is_modern(state_.traits.version))
    state_.filter_changed = true;
  else
    tell(state_.link, upstream::ask(state_.next_id++, rpc_method::unsubscribe,
                                    state_.traits.version, uri_member(ended.uri)));
}

void child::on(const session_left& left) {
  state_.callers.on_session_left(left.session);
  for (auto& uri : state_.subscribed.uris())
    on(end_subscription{left.session, std::move(uri)});
}

} // namespace fleetgate
