#include "actors/session/session_actor.hpp"
#include "messages/encoding.hpp"
#include "messages/text.hpp"
#include "messages/wire/compose.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace fleetgate {
namespace {

void refuse(const server_asked& question, int code, std::string_view message) {
  tell(question.child,
       answer_server{question,
                     bytes{fmt::format(R"({{"code":{},"message":{}}})", code, raw::quote(message))},
                     true});
}

bool is_same_request(const rpc_message& one, const rpc_message& other) {
  const auto key = target_key(one.method());
  return one.method() == other.method() && one.get(key) == other.get(key) &&
         one.get("arguments") == other.get("arguments");
}

} // namespace

// -- A legacy server asks -------------------------------------------------------------------------

void session::on(server_asked question) {
  const auto number = question.exchange;
  const auto call = state_.requests.find(number);
  if (!state_.supervisor ||
      (number == outbox::standing ? !state_.agreed : call == state_.requests.end()))
    return refuse(question, rpc_code::internal_error, "The client has gone");
  const auto request = question.request;
  const bool has_call = call != state_.requests.end();
  const auto capabilities =
      has_call ? capabilities_of(call->second.request) : state_.agreed.value().capabilities.view();
  if (const auto missing =
          input::missing_capability(capabilities, request->method(), request->body())) {
    if (has_call)
      call->second.lacked_capability = *missing;
    return refuse(question, rpc_code::method_not_found, input::lacks(*missing));
  }
  const auto parked = state_.parked.find(number);
  if (state_.questions.size() + state_.parked.size() +
          (parked == state_.parked.end() ? 0 : parked->second.questions.size()) >=
      limits::open_questions)
    return refuse(question, rpc_code::internal_error, "The client has too many questions open");
  if (!has_call || !is_modern(call->second.request.version))
    return ask_legacy_client(number, std::move(question), request->method(), request->body());

  if (!input::can_ask_during(call->second.request.message->method()))
    return refuse(question, rpc_code::internal_error,
                  "The client cannot be asked during this request");
  auto& waiting = state_.parked[number];
  waiting.questions.emplace(std::to_string(++state_.last_question), std::move(question));
  if (call->second.request.from.client)
    waiting.deadline = std::min(waiting.deadline, now() + limits::question_burst);
  wake_by(waiting.deadline);
}

/// Ends the client's present exchange with `input_required`, and leaves the call open at its child.
void session::hand_out_questions(std::uint64_t number) {
  auto& call = state_.parked.at(number);
  auto& request = state_.requests.at(number).request;
  input::entries requests;
  for (const auto& [key, question] : call.questions)
    requests.emplace(key, input::as_entry(question.request->method(), question.request->body()));
  call.request_state = fmt::format(
      "{}{}:{}{}", state_mark, number,
      sha256(fmt::format("{}:{}", ++state_.last_question, state_.seal.reveal())), state_.mark);
  call.deadline = now() + limits::input_wait;
  wake_by(call.deadline);
  reply(request,
        {request.from.number,
         compose::result(request.message->id(), input::required(requests, call.request_state))});
  request.from = {};
}

/// Returns whether the request is the retry of a parked call. Only this session, and so this
/// principal, knows the state; it fits one request, once, and for a time.
bool session::resume_parked(const client_request& request) {
  const auto state = raw::text(request.message->get("requestState"));
  if (!state.starts_with(state_mark) || !is_modern(request.version) || state_.parked.empty())
    return false;
  open_request again{request};
  if (const auto tool = meta_tool_in(request); tool && delegates(*tool) && delegate(*tool, again))
    return false;
  const auto& retry = again.request;
  const auto digits = std::string_view{state}.substr(state_mark.size());
  const auto call =
      state_.parked.find(to_number<std::uint64_t>(digits.substr(0, digits.find(':'))).value_or(0));
  // Hashes are compared, so that the time it takes says nothing of the state.
  if (call == state_.parked.end() || sha256(state) != sha256(call->second.request_state) ||
      !is_same_request(*retry.message, *state_.requests.at(call->first).request.message))
    return false;
  const auto number = call->first;
  if (is_denied(*state_.view, *retry.message)) {
    abandon(number);
    return false;
  }
  auto& parked = call->second;
  state_.requests.at(number).request = retry;
  parked.request_state.clear();
  parked.deadline = never;
  for (const auto& response : raw::members(retry.message->get("inputResponses")))
    if (raw::is_object(response.value))
      if (const auto question = parked.questions.extract(raw::text(response.key)))
        tell(question.mapped().child,
             answer_server{question.mapped(), {retry.message, response.value}});
  if (auto ending = std::exchange(parked.ending, std::nullopt))
    std::visit([this](auto& message) { on(std::move(message)); }, *ending);
  else if (!parked.questions.empty())
    hand_out_questions(number);
  return true;
}

/// The server no longer wants the answer.
void session::withdraw_question(const server_noticed& noticed) {
  const auto is_meant = [&](const server_asked& question) {
    return question.child == noticed.child &&
           question.request->id() == noticed.notification->get("requestId");
  };
  for (auto& [number, call] : state_.parked)
    std::erase_if(call.questions, [&](const auto& entry) { return is_meant(entry.second); });
  std::erase_if(state_.questions, [&](const auto& entry) {
    const auto* const question = std::get_if<server_asked>(&entry.second.origin);
    const bool goes = question != nullptr && is_meant(*question);
    if (goes)
      cancel_question(entry.first, entry.second);
    return goes;
  });
}

// -- A modern server asks a legacy client ---------------------------------------------------------

void session::fetch_input(std::uint64_t number, open_request& open, const rpc_message& result) {
  const auto requests = raw::members(result.get("inputRequests"));
  if (++open.input_rounds > limits::input_rounds ||
      state_.questions.size() + requests.size() > limits::open_questions)
    return fail(number,
                {failure_code::rate_limited, "The server has asked for more input too often"});
  for (const auto& [key, request] : requests)
    if (const auto missing = input::missing_capability(capabilities_of(open.request),
                                                       parse_method(raw::find(request, "method")),
                                                       raw::find(request, "params")))
      return fail(number, {failure_code::missing_capability, input::lacks(*missing)});

  open.stage = request_stage::at_client;
  state_.rounds[number] = {{}, requests.size(), std::string{result.get("requestState")}};
  for (const auto& [key, request] : requests)
    ask_legacy_client(number, raw::text(key), parse_method(raw::find(request, "method")),
                      raw::find(request, "params"));
  if (requests.empty()) {
    state_.rounds[number].deadline = now() + limits::empty_round_pause;
    wake_by(state_.rounds[number].deadline);
  }
}

void session::send_retry(std::uint64_t number) {
  const auto round = std::move(state_.rounds.extract(number).mapped());
  auto& request = state_.requests.at(number).request;
  auto retry =
      rpc_message::parse(input::retry(request.message, round.responses, round.request_state).str());
  if (!retry)
    return fail(number, {failure_code::invalid_input, retry.error().reason});
  request.message = std::move(*retry);
  try_again(number);
}

// -- Questions to a legacy client -----------------------------------------------------------------

void session::ask_legacy_client(std::uint64_t exchange,
                                std::variant<server_asked, std::string> origin, rpc_method method,
                                std::string_view params) {
  const auto id = fmt::format(R"("fleetgate-{}")", ++state_.last_question);
  const auto deadline = now() + limits::input_wait;
  state_.questions.emplace(id, open_question{exchange, std::move(origin), deadline});
  wake_by(deadline);
  tell_legacy_client(exchange,
                     compose::request(id, raw::quote(to_string(method)),
                                      input::for_legacy_client(method, params, id,
                                                               state_.agreed.value().version)));
}

/// Lets the client close its form.
void session::cancel_question(const std::string& id, const open_question& question) {
  const auto call = state_.requests.find(question.exchange);
  const bool has_stream =
      call != state_.requests.end() && call->second.stage == request_stage::at_child;
  tell_legacy_client(
      has_stream ? question.exchange : outbox::standing,
      compose::notification(rpc_method::cancelled, fmt::format(R"({{"requestId":{}}})", id)));
}

/// Returns whether it answers one of those questions.
bool session::on_client_answer(const rpc_message_ptr& answer) {
  const auto found = state_.questions.find(answer->id());
  if (found == state_.questions.end())
    return false;
  const auto question = std::move(state_.questions.extract(found).mapped());
  const bool is_error = answer->kind() == rpc_message::type::error;
  const auto number = question.exchange;
  if (const auto* const asked = std::get_if<server_asked>(&question.origin)) {
    tell(asked->child, answer_server{*asked, {answer, answer->body()}, is_error});
  } else if (is_error) {
    on(call_failed{
        number,
        {failure_code::missing_capability, "The client refused the server's request for input: " +
                                               printable(raw::text(answer->get("message")), 300)}});
  } else {
    auto& round = state_.rounds.at(number);
    round.responses[std::get<std::string>(question.origin)] = answer->body();
    if (--round.awaited == 0)
      send_retry(number);
  }
  return true;
}

// -- Endings --------------------------------------------------------------------------------------

/// Turns down whatever is still being asked for this call, or for the session as a whole.
void session::drop_input_of(std::uint64_t number) {
  if (state_.parked.empty() && state_.rounds.empty() && state_.questions.empty())
    return;
  if (const auto call = state_.parked.extract(number))
    for (const auto& [key, question] : call.mapped().questions)
      refuse(question, rpc_code::internal_error, "The call has ended");
  state_.rounds.erase(number);
  std::erase_if(state_.questions, [&](const auto& entry) {
    const auto* const asked = std::get_if<server_asked>(&entry.second.origin);
    // A legacy server's question may outlive the call in which it was asked.
    const bool goes =
        asked != nullptr ? number == outbox::standing : entry.second.exchange == number;
    if (goes && asked != nullptr)
      refuse(*asked, rpc_code::internal_error, "The client has gone");
    else if (goes)
      cancel_question(entry.first, entry.second);
    return goes;
  });
}

/// Returns the next deadline.
time_point session::expire_input() {
  const auto earliest = [](auto& table) {
    return std::ranges::min_element(table, {},
                                    [](const auto& entry) { return entry.second.deadline; });
  };
  const auto due = [&](auto& table) {
    return table.empty() ? never : earliest(table)->second.deadline;
  };
  const auto late = fmt::format("The client gave no input within {} s", limits::input_wait.count());
  while (due(state_.parked) <= now()) {
    auto& [number, call] = *earliest(state_.parked);
    if (!call.request_state.empty())
      abandon(number);
    else if (call.questions.empty())
      call.deadline = never;
    else
      hand_out_questions(number);
  }
  while (due(state_.questions) <= now()) {
    const auto entry = state_.questions.extract(earliest(state_.questions));
    const auto& question = entry.mapped();
    cancel_question(entry.key(), question);
    if (const auto* const asked = std::get_if<server_asked>(&question.origin))
      refuse(*asked, rpc_code::internal_error, late);
    else
      on(call_failed{question.exchange, {failure_code::child_timeout, late}});
  }
  while (due(state_.rounds) <= now())
    send_retry(earliest(state_.rounds)->first);
  return std::min({due(state_.parked), due(state_.questions), due(state_.rounds)});
}

} // namespace fleetgate
