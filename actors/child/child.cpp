#include "actors/child/child_actor.hpp"
#include "actors/child/upstream.hpp"
#include "messages/redactor.hpp"
#include "messages/text.hpp"

#include <fmt/format.h>

namespace fleetgate {

namespace {

milliseconds ceiling_of(const server_settings& settings) {
  return settings.max_timeout.value_or(limits::extended_timeouts * settings.timeout);
}

/// `sent` is null for a call that is still queued.
failure lateness_of(const open_call* sent, const server_settings& settings) {
  const bool met_ceiling = sent != nullptr && ceiling_of(settings) > settings.timeout &&
                           sent->deadline == sent->sent_at + ceiling_of(settings);
  const std::chrono::duration<double> allowed =
      met_ceiling ? ceiling_of(settings) : settings.timeout;
  return {failure_code::child_timeout,
          fmt::format(R"({} within {:g} s; its "{}" sets that)",
                      sent != nullptr ? "did not answer" : "had no room for this call",
                      allowed.count(), met_ceiling ? "max_timeout_s" : "timeout_s"),
          sent == nullptr, sent != nullptr};
}

} // namespace

child_handle spawn_child(loop& home, child_setup setup) {
  return spawn<child>(home, child_data{std::move(setup)});
}

void child::after_message() {
  advance_link();
  if (state_.phase == link_phase::ready) {
    // Calls go first, as some servers handle one request at a time and list slowly.
    if (!state_.restart_by && !state_.is_unchecked)
      send_calls();
    if (std::exchange(state_.filter_changed, false))
      open_watch();
    advance_lists();
  }
  watch_use();
  if (state_.phase == link_phase::ready)
    check_health();
}

// -- Calls ----------------------------------------------------------------------------------------

void child::on(start_call order) {
  if (auto problem = refusal_of(order))
    return tell(order.session, call_failed{order.exchange, std::move(*problem)});
  state_.is_wanted = true;
  state_.circuit.on_admitted(now());
  state_.callers.on_call(order);
  const auto start_time = state_.phase == link_phase::ready ? seconds{} : settings().start_timeout;
  const auto deadline = now() + start_time + settings().timeout;
  state_.calls.enqueue(state_.next_id++, {std::move(order), deadline});
  wake_by(deadline);
  while (const auto crowded_out = state_.calls.take_excess())
    tell(crowded_out->order.session,
         call_failed{crowded_out->order.exchange,
                     named({failure_code::child_busy,
                            "has too many calls waiting; try again when some have ended", true})});
}

/// A remote server runs already.
void child::on(start_early /*order*/) {
  state_.is_wanted = state_.is_wanted || !state_.retire_by;
  state_.unused_since = never;
}

std::optional<failure> child::refusal_of(const start_call& order) const {
  if (state_.retire_by)
    return named({failure_code::child_unavailable, "is stopping", true});
  if (!state_.setup.may_give_roots && upstream::brings_roots(*order.request))
    return named({failure_code::authorization_denied, "takes no roots from this caller"});
  if (state_.callers.names_foreign_task(order))
    return named({failure_code::not_found, "has no such task"});
  return unavailability();
}

void child::send_calls() {
  take_back_roots();
  while (clear_next_call()) {
    // A call that waits for its user costs the server nothing, and may never be taken up again.
    auto* const entry =
        state_.calls.send_next(settings().max_concurrency + state_.callers.open_questions());
    if (entry == nullptr)
      return;
    auto& [id, call] = *entry;
    call.greeting = state_.greetings;
    call.sent_at = now();
    call.deadline = now() + settings().timeout;
    wake_by(call.deadline);
    if (call.order.request->method() == rpc_method::subscribe && share_subscription(id, call))
      continue;
    lower_log_level(call.order.level);
    tell(state_.link,
         upstream::forward(id, call.order, state_.traits.version, state_.setup.may_give_roots));
  }
}

void child::on(const cancel_call& order) {
  const auto is_meant = [&](const open_call& call) {
    return call.order.exchange == order.exchange && call.order.session == order.session;
  };
  for (const auto id : state_.calls.select(is_meant)) {
    withdraw_call(id);
    state_.calls.take(id);
  }
}

void child::withdraw_call(std::uint64_t id) {
  if (const auto* const call = state_.calls.find(id)) {
    state_.callers.on_withdrawn(call->order, now());
    state_.health.on_withdrawn(call->deadline);
    withdraw(id);
  }
}

/// Tells the server that nobody waits for this request any more.
void child::withdraw(std::uint64_t id) {
  // On modern HTTP the closed stream is the cancellation.
  if (!is_remote() || !is_modern(state_.traits.version))
    tell(state_.link,
         upstream::notify(state_.next_id++, rpc_method::cancelled, state_.traits.version,
                          fmt::format(R"({{"requestId":{}}})", id)));
  tell(state_.link, abort_transfer{id});
}

/// A server that reports progress is not hung, so the call gets its time anew, up to a ceiling.
void child::on_progress(const rpc_message_ptr& notification) {
  const auto id = to_number<std::uint64_t>(notification->get(meta_key::progress_token));
  auto* const call = id ? state_.calls.find(*id) : nullptr;
  if (call == nullptr)
    return;
  call->deadline = std::min(now() + settings().timeout, call->sent_at + ceiling_of(settings()));
  tell(call->order.session, call_progressed{call->order.exchange, notification});
}

void child::expire_calls() {
  const auto is_late = [&](const open_call& call) { return call.deadline <= now(); };
  for (const auto id : state_.calls.select(is_late)) {
    const auto* const sent = state_.calls.find(id);
    const auto problem = lateness_of(sent, settings());
    // A user who leaves a form open says nothing of the server.
    const bool is_servers_fault = sent != nullptr && !state_.callers.waits_for_user(id);
    withdraw_call(id);
    fail_transfer(id, problem);
    if (is_servers_fault)
      count_failure(named(problem));
  }
  wake_by(state_.calls.next_deadline());
}

void child::fail_calls(const failure& problem, which_calls hit) {
  const auto is_hit = [&](const open_call& call) {
    return hit != (call.sent ? which_calls::queued : which_calls::sent);
  };
  for (const auto id : state_.calls.select(is_hit)) {
    const auto call = state_.calls.take(id).value();
    tell(call.order.session,
         call_failed{call.order.exchange,
                     {problem.code, problem.message, problem.retryable && !call.sent, call.sent,
                      problem.login_url}});
  }
}

void child::on(wake_up /*notice*/) {
  expire_calls();
}

// -- What the server sends ------------------------------------------------------------------------

void child::on(const from_server& incoming) {
  if (state_.phase >= link_phase::closing)
    return;
  state_.health.on_heard(now());
  const auto& message = incoming.message;
  // The stream of changes belongs to no call.
  const bool is_watch =
      incoming.transfer == state_.watch.transfer() || incoming.transfer == state_.listening;
  const auto stream = is_watch ? 0 : incoming.transfer;
  if (message->is_answer())
    return match_answer(message, message->id().empty() ? incoming.transfer : stream);
  if (message->is_request())
    on_request(message, stream);
  else
    on_notification(message, stream);
}

void child::match_answer(const rpc_message_ptr& answer, std::uint64_t stream) {
  const auto id = to_number<std::uint64_t>(raw::is_string(answer->id()) ? raw::text(answer->id())
                                                                        : answer->id());
  const bool is_error = answer->kind() == rpc_message::type::error;
  if (stream != 0 && id != stream && !is_error)
    return on(transfer_failed{stream, transfer_fault::refused,
                              malformed_answer({.reason = "it has another request's id"})});
  // A server that cannot read a request cannot name it either.
  if (stream == 0 && id.value_or(0) == 0)
    log("answered no request with " + upstream::describe_error(*answer));
  on_answer(stream != 0 ? stream : known_or_sole(id.value_or(0)), answer);
}

/// For 0, the one request that the server has, if there is just one.
std::uint64_t child::known_or_sole(std::uint64_t id) const {
  if (id != 0)
    return id;
  const auto sent = state_.calls.select([](const open_call& call) { return call.sent; });
  return sent.size() == 1 && !state_.list_request_open && !state_.callers.awaits_echo(now())
             ? sent.front()
             : 0;
}

void child::on_answer(std::uint64_t id, const rpc_message_ptr& answer) {
  if (state_.greeting && state_.greeting->owns(id))
    return follow(state_.greeting->on_answer(id, *answer));
  if (state_.calls.find(id) != nullptr) {
    finish_call(state_.calls.take(id).value().order, answer);
  } else if (auto* const reader = state_.lists.reader();
             state_.list_request_open && reader->awaited() == id) {
    state_.list_request_open = state_.list_request_resent = false;
    reader->on_answer(answer);
  } else if (id != 0 && id == state_.watch.transfer()) {
    if (answer->kind() == rpc_message::type::error)
      state_.watch.on_refused();
    else
      state_.watch.on_ended(now());
    settle_subscriptions({});
  }
}

void child::finish_call(const start_call& order, const rpc_message_ptr& answer) {
  if (state_.circuit.on_success()) {
    state_.past.note("the breaker closed", now());
    tell(state_.setup.supervisor, child_changed{self(), child_state::running, {}, state_.process});
  }
  const auto method = order.request->method();
  if (method == rpc_method::subscribe && answer->kind() == rpc_message::type::result)
    state_.subscribed.add(raw::text(order.target.view()), order.session);
  if (const auto task = method == rpc_method::tools_call ? upstream::task_made_by(*answer) : "";
      !task.empty()) {
    state_.callers.on_task(raw::text(task), order);
    state_.tasks.on_made(raw::text(task), *answer, now());
  } else if (target_key(method) == "taskId") {
    state_.tasks.on_asked_about(raw::text(order.target.view()), method, *answer);
  }
  if (settings().idle_stop)
    state_.tasks.on_round(*order.request, *answer, now());
  tell(order.session, call_answered{order.exchange, answer, state_.traits.version,
                                    state_.lists.await_change(order.session)});
}

void child::on(const transfer_failed& failed) {
  if (state_.phase >= link_phase::closing)
    return;
  const auto id = known_or_sole(failed.transfer);
  if (id == 0)
    return;
  if (state_.greeting && state_.greeting->owns(id)) {
    if (failed.fault == transfer_fault::broken ||
        failed.problem.code != failure_code::child_unavailable)
      fail_start(failed.problem);
    else
      follow(state_.greeting->on_refusal(id, failed.problem.message));
  } else if (state_.phase == link_phase::confirming && id == state_.confirmation) {
    // If the server really minds, the next request will show it.
    warm_up();
  } else if (failed.fault == transfer_fault::stale_session) {
    on_stale_session(id, failed.problem);
  } else if (id == state_.watch.transfer() && failed.fault == transfer_fault::refused) {
    state_.watch.on_refused();
    settle_subscriptions({});
  } else {
    const bool is_call = state_.calls.find(id) != nullptr;
    fail_transfer(id, failed.problem);
    if (is_call)
      count_failure(named(failed.problem));
  }
}

/// The server did nothing with this request, so it may go again after a new handshake.
void child::on_stale_session(std::uint64_t id, const failure& problem) {
  if (const auto* call = state_.calls.find(id); call != nullptr && !call->resent) {
    auto again = state_.calls.take(id).value();
    const bool is_news = again.greeting == state_.greetings;
    again.resent = true;
    state_.calls.enqueue(id, std::move(again));
    if (is_news)
      greet();
  } else if (state_.list_request_open && state_.lists.reader()->awaited() == id &&
             !std::exchange(state_.list_request_resent, true)) {
    greet();
  } else if (id == state_.watch.transfer()) {
    // A server with no GET route answers 404 too.
    if (state_.watch.was_ever_accepted())
      greet();
    else
      state_.watch.on_refused();
  } else {
    fail_transfer(id, problem);
  }
}

void child::fail_transfer(std::uint64_t id, const failure& problem) {
  if (const auto call = state_.calls.take(id)) {
    tell(call->order.session, call_failed{call->order.exchange, named(problem)});
  } else if (state_.list_request_open && state_.lists.reader()->awaited() == id) {
    state_.list_request_open = state_.list_request_resent = false;
    state_.lists.reader()->on_failure(problem);
  } else if (id == state_.watch.transfer()) {
    state_.watch.on_ended(now());
  }
}

// -- Lists ----------------------------------------------------------------------------------------

void child::on(read_lists /*order*/) {
  state_.lists.request();
}

void child::on(const lists_settled& notice) {
  for (const auto& session : state_.lists.on_settled())
    tell(session, lists_settled{});
  state_.is_unchecked = state_.is_unchecked && !state_.lists.is_published();
  const auto is_held = [&](const open_call& call) {
    return !call.sent && call.order.request->method() == rpc_method::tools_call &&
           std::ranges::count(notice.held, raw::text(call.order.target.view())) > 0;
  };
  for (const auto id : state_.calls.select(is_held))
    fail_transfer(id, {failure_code::tool_quarantined,
                       "has changed this tool, which waits for an admin's approval"});
}

void child::advance_lists() {
  if (state_.lists.next_reading() <= now() && !state_.restart_by)
    state_.lists.begin(state_.traits, now());
  if (auto* const reader = state_.lists.reader()) {
    if (reader->deadline() <= now()) {
      if (std::exchange(state_.list_request_open, false))
        withdraw(reader->awaited());
      reader->on_deadline();
    }
    wake_by(reader->deadline());
    if (state_.list_request_open)
      return;
    if (auto request = reader->next(state_.next_id++)) {
      state_.list_request_open = true;
      return tell(state_.link, std::move(*request));
    }
    auto lists = state_.lists.finish(now());
    if (lists.problem)
      lists.problem = named(*lists.problem);
    report(std::move(lists));
  }
  if (!state_.restart_by)
    wake_by(state_.lists.next_reading());
}

void child::abandon_lists(const failure& problem) {
  state_.list_request_open = false;
  if (auto lists = state_.lists.abandon(problem))
    report(std::move(*lists));
}

void child::report(lists_read lists) {
  lists.child = self();
  tell(state_.setup.supervisor, std::move(lists));
}

const server_settings& child::settings() const {
  return state_.setup.server->entry.settings;
}

bool child::is_remote() const {
  return std::holds_alternative<remote_launch>(state_.setup.server->entry.how);
}

failure child::named(failure problem) const {
  const auto& entry = state_.setup.server->entry;
  // What a server said follows a colon. It is cut only now, so that no part of a secret is left.
  const auto said = std::min(problem.message.find(": "), problem.message.size());
  problem.message = fmt::format(
      "{} {}{}", entry.name, problem.message.substr(0, said),
      printable(redactor{entry.how, state_.credentials.values}(problem.message.substr(said)), 300));
  return problem;
}

} // namespace fleetgate
