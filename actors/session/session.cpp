#include "actors/session/session.hpp"

#include "actors/session/near_names.hpp"
#include "actors/session/references.hpp"
#include "actors/session/session_actor.hpp"

#include <algorithm>

namespace fleetgate {
namespace {

std::optional<family> family_listed_by(rpc_method method) {
  const auto* const found =
      std::ranges::find(families, method, [](family which) { return terms[which].list; });
  return found == families.end() ? std::nullopt : std::optional{*found};
}

bool is_opening(rpc_method method) {
  return method == rpc_method::initialize || method == rpc_method::discover;
}

std::string_view outcome_of(const rpc_message& result) {
  if (result.get("isError") == "true")
    return "tool-error";
  return raw::says(result.get("resultType"), "input_required") ? "input-required" : "ok";
}

/// A URI's user, query and fragment may be secrets or payloads.
std::string without_private_parts(std::string uri) {
  uri.resize(std::min(uri.find_first_of("?#"), uri.size()));
  if (const auto slashes = uri.find("//"); slashes != std::string::npos) {
    const auto start = slashes + 2;
    uri.erase(start, uri.substr(start, uri.find('/', start) - start).rfind('@') + 1);
  }
  return uri;
}

failure unknown_level() {
  return {failure_code::invalid_input, R"(A log level is one of "debug" to "emergency")"};
}

} // namespace

session_handle spawn_session(loop& home, const open_session& request, supervisor_handle supervisor,
                             generation_handle generation, audit_handle audit, tool_mode tools) {
  return spawn<session>(home, session_state{request.who,
                                            std::move(supervisor),
                                            std::move(generation),
                                            std::move(audit),
                                            request.seal,
                                            outbox{request.is_resumable},
                                            {tools},
                                            request.mark});
}

// -- From the client to a child -------------------------------------------------------------------

void session::on(const from_client& incoming) {
  const auto* const message = incoming.message.get();
  if (message->is_request())
    admit(incoming);
  else if (message->is_answer() && !on_client_answer(incoming.message))
    on_roots(*message);
  else if (message->method() == rpc_method::cancelled)
    cancel(message->get("requestId"));
  else if (message->method() == rpc_method::roots_changed)
    doubt_roots();
}

void session::admit(const from_client& incoming) {
  client_request request{incoming.from,    incoming.message, latest_version,
                         incoming.headers, incoming.tools,   incoming.span};
  const auto& message = *request.message;
  if (message.method() == rpc_method::initialize && !message.is_modern() &&
      !state_.who.nonce.empty()) {
    state_.agreed = openings::agree(request.message);
    doubt_roots();
  }
  if (!state_.menu.client_mode && !state_.who.nonce.empty())
    state_.menu.client_mode = incoming.tools;
  const auto version = openings::version_of(message, state_.agreed);
  if (!version)
    return reply(request, {request.from.number, version.error(), true, answer_status::bad_request});
  request.version = *version;
  if (!state_.supervisor)
    return reply(request, answers::fail(request, session_closed()));
  if (refuse_if_full(request, 1))
    return;
  if (const auto level = message.get_meta(meta_key::log_level);
      !level.empty() && !parse_log_level(level))
    return reply(request, answers::fail(request, unknown_level()));
  if (!exists_in_era(message.method(), is_modern(request.version)))
    return reply(request, answers::no_such_method(request));
  if (state_.reminder.is_pending())
    remind_of_load(request);
  if (!answer_alone(request) && !resume_parked(request))
    begin(std::move(request));
}

bool session::refuse_if_full(const client_request& request, std::size_t parts) {
  const bool is_full =
      state_.requests.size() + state_.listeners.size() + state_.gatherings.size() + parts >
      limits::open_requests;
  if (is_full)
    reply(request, answers::fail(request, {failure_code::rate_limited,
                                           "Too many requests are open at once", true}));
  return is_full;
}

/// Serves a request that goes to no one server and needs no view. Returns whether it was one.
bool session::answer_alone(const client_request& request) {
  const auto& message = *request.message;
  const auto method = message.method();
  if (!target_key(method).empty() || family_listed_by(method) || is_opening(method))
    return false;
  if (method == rpc_method::listen) {
    listen(request);
  } else if (method == rpc_method::task_list) {
    list_tasks(request);
  } else if (method == rpc_method::set_level) {
    const auto level = parse_log_level(message.get("level"));
    state_.level = level ? level : state_.level;
    reply(request, level ? answers::result(request) : answers::fail(request, unknown_level()));
  } else if (method == rpc_method::unsubscribe) {
    const auto uri = raw::text(message.get("uri"));
    state_.subscribed.erase(uri);
    unwatch_unless_wanted(uri);
    reply(request, answers::result(request));
  } else {
    reply(request,
          method == rpc_method::ping ? answers::result(request) : answers::no_such_method(request));
  }
  return true;
}

void session::begin(client_request request) {
  const auto number = request.from.number;
  open_request open{std::move(request), now()};
  if (!advance(number, open))
    state_.requests.emplace_hint(state_.requests.end(), number, std::move(open));
}

/// Answers a request, hands it to its child, or leaves it waiting. Returns whether it was answered.
bool session::advance(std::uint64_t number, open_request& open) {
  const auto& request = open.request;
  const auto method = request.message->method();
  if (is_opening(method)) {
    if (state_.view)
      reply(request, {number, openings::answer(*request.message, request.version,
                                               instructions_for(request))});
    return state_.view != nullptr;
  }
  if (!request.message->get("inputResponses").empty())
    take_login_answer(open, now());
  if (open.login && !open.login->is_accepted)
    return turn_away(open, {failure_code::authorization_denied, "The user declined to log in"});
  if (awaits_workspace(request) || (open.login && awaits_login(*open.login)))
    return false;
  if (const auto tool = open.terms || state_.view->damage ? std::nullopt : meta_tool_in(request)) {
    open.is_meta = true;
    if (!delegates(*tool))
      return serve_meta_tool(*tool, number, open);
    if (const auto problem = delegate(*tool, open))
      return turn_away(open, *problem);
  }
  return route_request(number, open);
}

bool session::route_request(std::uint64_t number, open_request& open) {
  const auto& view = *state_.view;
  const auto& message = open.request.message;
  if (open.terms && open.terms->pin.is_set()) {
    if (state_.view_is_old)
      return false;
    if (const auto problem = open.terms->pin.unmet_by(view.stamp, "search again"))
      return turn_away(open, *problem);
  }
  if (!view.damage && !target_key(message->method()).empty())
    if (auto found = find_destination(view, message, state_.references))
      return dispatch(number, open, std::move(*found));
  // A list, or a name that is unknown, must reflect every change that the client can know of.
  return !awaits_newer_view() && answer_from_view(number, open);
}

/// Answers with a failure a request that is not among the open ones. Returns that it was answered.
bool session::turn_away(const open_request& open, const failure& problem, audit_kind kind) {
  record(open, to_string(problem.code), kind);
  reply(open.request, open.fail(problem));
  return true;
}

bool session::answer_from_view(std::uint64_t number, open_request& open) {
  const auto& request = open.request;
  const auto& view = *state_.view;
  if (view.damage) {
    reply(request, open.fail(*view.damage));
    return true;
  }
  if (const auto listed = family_listed_by(request.message->method())) {
    reply(request,
          listed == family::tools ? list_tools(request) : answers::list(request, view, *listed));
    return true;
  }
  if (auto reference = reference_in(*request.message); !reference.empty() && !open.was_looked_up) {
    open.stage = request_stage::looking_up;
    tell(state_.supervisor,
         find_reference{state_.who.caller.principal(), std::move(reference), self(), number});
    return false;
  }
  auto found = last_resort(view, request.message, find_destination(view, request.message).error());
  if (found)
    return dispatch(number, open, std::move(*found));
  auto problem = found.error();
  if (problem.code == failure_code::not_found &&
      request.message->method() == rpc_method::tools_call)
    problem.message += suggest_tools(view, target_of(*request.message).text);
  return turn_away(open, problem,
                   is_denied(view, *request.message) ? audit_kind::denial : audit_kind::call);
}

void session::on(const reference_found& found) {
  const auto open = state_.requests.find(found.exchange);
  if (open == state_.requests.end())
    return;
  if (!found.server.empty())
    state_.references.remember(found.reference, found.server);
  open->second.was_looked_up = true;
  try_again(found.exchange);
}

bool session::dispatch(std::uint64_t number, open_request& open, destination found) {
  if (found.way->listed->traits.awaits_login)
    return ask_for_login(number, open, found);
  if (const auto problem =
          open.terms ? breach_of(*open.terms, *state_.view, *found.way) : std::nullopt)
    return turn_away(open, *problem, audit_kind::denial);
  const auto& request = open.request;
  const auto& message = *request.message;
  auto headers = parameter_headers(*found.way, message, request.headers);
  const bool has_too_many = state_.watched.size() >= limits::watched_resources;
  if (auto answer = headers
                        ? answers::without_server(request, found.way->listed->traits, has_too_many)
                        : answers::header_mismatch(request, headers.error())) {
    record(open, "not-sent");
    reply(request, std::move(*answer));
    return true;
  }
  open.child = child_for(open, *found.way);
  if (!open.child)
    return false;
  open.stage = request_stage::at_child;
  open.target = found.target;
  start_call call{self(), number, request.message, std::move(found.target)};
  call.headers = std::move(*headers);
  call.principal = state_.who.caller.principal();
  if (is_modern(request.version)) {
    const auto level = message.get_meta(meta_key::log_level);
    call.level = level.empty() ? std::nullopt : parse_log_level(level);
    if (!open.slot.roots.empty())
      call.roots = {request.message, input::roots_brought_by(message)};
  } else {
    call.capabilities = state_.agreed.value().capabilities;
    call.level = state_.level;
  }
  tell(open.child, std::move(call));
  return false;
}

/// Tries a waiting request again.
void session::try_again(std::uint64_t number) {
  auto& open = state_.requests.at(number);
  open.stage = request_stage::held;
  if (advance(number, open))
    state_.requests.erase(number);
}

// -- From a child to the client -------------------------------------------------------------------

void session::on(call_answered answered) {
  if (std::exchange(answered.lists_changing, false)) {
    ++state_.changes_under_way;
    state_.changes_deadline = now() + limits::list_change_wait;
  }
  const auto number = answered.exchange;
  const auto found = state_.requests.find(number);
  if (found == state_.requests.end())
    return;
  auto& open = found->second;
  if (state_.parked_away(number)) {
    state_.parked.at(number).ending = std::move(answered);
    return;
  }
  const auto& answer = *answered.answer;
  const auto method = open.request.message->method();
  if (!state_.menu.loaded.empty())
    note_tool_use(open.request);
  const bool is_error = answer.kind() == rpc_message::type::error;
  if (!open.lacked_capability.empty() && is_modern(open.request.version) &&
      (is_error || answer.get("isError") == "true"))
    return finish(number, answers::missing_capability(open.request, open.lacked_capability),
                  to_string(failure_code::missing_capability));
  if (is_error)
    return finish(number, answers::relay(open.request, answered), "server-error");
  if (!is_modern(open.request.version) && is_modern(answered.server_version) &&
      raw::says(answer.get("resultType"), "input_required"))
    return fetch_input(number, open, answer);
  if (method == rpc_method::subscribe) {
    on_subscribed(open);
    return finish(number, answers::result(open.request), "ok");
  }
  reference_keeper keeper{*state_.view, state_.references, open.slot.server};
  auto edits = keeper.edit_result(answer, method, open.request.version);
  if (auto news = keeper.take_news(); !news.empty())
    tell(state_.supervisor,
         references_given{state_.who.caller.principal(), open.slot.server, std::move(news)});
  finish(number, answers::relay(open.request, answered, std::move(edits)), outcome_of(answer));
}

void session::on(const call_progressed& progressed) {
  if (const auto found = state_.requests.find(progressed.exchange); found != state_.requests.end())
    if (const auto& request = found->second.request;
        !request.message->get_meta(meta_key::progress_token).empty())
      reply(request, answers::progress(request, progressed.notification));
}

void session::on(call_failed failed) {
  const auto number = failed.exchange;
  const auto found = state_.requests.find(number);
  if (found == state_.requests.end())
    return;
  if (failed.problem.delivered)
    note_tool_use(found->second.request);
  if (state_.parked_away(number))
    state_.parked.at(number).ending = std::move(failed);
  else if (!failed.problem.login_url.empty())
    offer_link(number, found->second, failed.problem);
  else
    fail(number, failed.problem);
}

void session::finish(std::uint64_t number, to_client last, std::string_view outcome) {
  drop_input_of(number);
  const auto ended = state_.requests.extract(number);
  reply(ended.mapped().request, std::move(last));
  record(ended.mapped(), outcome);
}

void session::fail(std::uint64_t number, const failure& problem) {
  finish(number, state_.requests.at(number).fail(problem), to_string(problem.code));
}

/// Only requests for a server go to the audit log.
void session::record(const open_request& open, std::string_view outcome, audit_kind kind) const {
  const auto& message = *open.request.message;
  auto [key, target] = target_of(message);
  if (key.empty())
    return;
  if (key == "uri")
    target = without_private_parts(std::move(target));
  tell(state_.audit, audit_entry{kind,
                                 state_.who.caller.principal(),
                                 std::string{to_string(message.method())},
                                 std::move(target),
                                 open.slot.server,
                                 std::string{outcome},
                                 (now() - open.began) / std::chrono::microseconds{1},
                                 {},
                                 open.request.span});
}

void session::reply(const client_request& request, to_client message) {
  reply(request.from, std::move(message));
}

void session::reply(const exchange& to, to_client message) {
  // The session's own requests have no client, and nor has a parked call.
  if (!to.client)
    return collect(std::move(message));
  if (state_.out.passes(message))
    return tell(to.client, std::move(message));
  deliver(state_.out.send(to, std::move(message), now()));
  wake_by(now() + limits::kept_stream_time);
}

void session::deliver(std::vector<delivery> deliveries) {
  for (auto& [client, message] : deliveries)
    tell(client, std::move(message));
}

std::string_view session::capabilities_of(const client_request& request) const {
  return is_modern(request.version) ? request.message->get_meta(meta_key::capabilities)
                                    : state_.agreed.value().capabilities.view();
}

void session::on(wake_up /*notice*/) {
  if (state_.roots.deadline() <= now())
    state_.roots.give_up();
  if (state_.view_retry <= now())
    ask_for_view();
  wake_by(state_.view_retry);
  resume_held();
  renew_lost_watches();
  wake_by(std::min(expire_input(), state_.out.expire(now())));
}

} // namespace fleetgate
