#include "actors/session/session_actor.hpp"
#include "messages/wire/compose.hpp"

#include <fmt/format.h>

namespace fleetgate {
namespace {

/// The key of a link in `inputRequests`, before its server's id.
constexpr std::string_view login_key = "fleetgate/login/";

to_client text_result(const client_request& request, std::string_view text) {
  return answers::result(
      request, fmt::format(R"("content":[{{"type":"text","text":{}}}])", raw::quote(text)));
}

/// A request in the middle of a server's own questions would lose its answers to those.
bool can_wait_for_user(const open_request& open) {
  const auto& message = *open.request.message;
  return !open.login && open.request.from.client && open.request.version >= latest_legacy_version &&
         input::can_ask_during(message.method()) && message.get("inputResponses").empty() &&
         message.get("requestState").empty();
}

} // namespace

/// The server is to see the request as it first came.
void session::take_login_answer(open_request& open, time_point now) {
  const auto message = open.request.message;
  for (const auto& [key, answer] : raw::members(message->get("inputResponses"))) {
    if (const auto name = raw::text(key); name.starts_with(login_key)) {
      open.login = {name.substr(login_key.size()), raw::says(raw::find(answer, "action"), "accept"),
                    now + limits::login_time};
      open.request.message = compose::as_message(input::retry(message, {}, {}));
      return;
    }
  }
}

/// A client answers as it opens the link, and so before its user has logged in.
bool session::awaits_login(const login_answer& answer) {
  if (!state_.awaited_logins.contains(answer.server) || now() >= answer.deadline)
    return awaits_newer_view();
  wake_by(answer.deadline);
  return true;
}

void session::on(const login_settled& settled) {
  if (settled.login.scope == state_.who.caller.principal() &&
      state_.awaited_logins.erase(settled.login.server) > 0)
    resume_held();
}

/// For a request to a server that awaits a login. Returns whether it was answered.
bool session::ask_for_login(std::uint64_t number, open_request& open, const destination& found) {
  const auto& server = *found.way->server;
  open.slot = {server.id};
  open.asks_for_link = !found.target.empty();
  if (open.asks_for_link && open.login &&
      !state_.view->servers.at(server.id).listed->traits.awaits_login) {
    record(open, "ok");
    reply(open.request,
          text_result(open.request, fmt::format("Logged in to {}. Its tools are listed now.",
                                                server.entry.name)));
    return true;
  }
  open.stage = request_stage::looking_up;
  tell(state_.supervisor,
       need_login{{server.id, state_.who.caller.principal()}, self(), number, open.asks_for_link});
  return false;
}

/// A client that can open links is asked to, and its request then goes again. Any other gets the
/// link in words.
void session::offer_link(std::uint64_t number, open_request& open, const failure& problem) {
  const auto& request = open.request;
  const auto& server = open.slot.server;
  const auto params =
      fmt::format(R"({{"mode":"url","url":{},"message":{}}})", raw::quote(problem.login_url),
                  raw::quote(fmt::format("Log in to {}", server.substr(0, server.find("@/")))));
  if (problem.delivered || !can_wait_for_user(open) ||
      input::missing_capability(capabilities_of(request), rpc_method::elicit, params))
    return open.asks_for_link ? finish(number, text_result(request, problem.message), "ok")
                              : fail(number, problem);
  state_.awaited_logins.insert(server);
  const auto key = std::string{login_key} + server;
  if (is_modern(request.version)) {
    const auto asking = input::required({{key, input::as_entry(rpc_method::elicit, params)}});
    return finish(number, {request.from.number, compose::result(request.message->id(), asking)},
                  "input-required");
  }
  open.stage = request_stage::at_client;
  state_.rounds[number] = {.awaited = 1};
  ask_legacy_client(number, key, rpc_method::elicit, params);
}

} // namespace fleetgate
