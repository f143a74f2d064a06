#include "actors/session/session_actor.hpp"
#include "messages/wire/compose.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace fleetgate {
namespace {

bool any_request(const open_request& /*open*/) {
  return true;
}

} // namespace

/// A request that is at its child is cancelled there, and may have been delivered.
void session::fail_requests(const failure& problem,
                            const std::function<bool(const open_request&)>& is_hit) {
  std::vector<std::uint64_t> hit;
  for (const auto& [number, open] : state_.requests)
    if (is_hit(open))
      hit.push_back(number);
  for (const auto number : hit) {
    const auto& open = state_.requests.at(number);
    const bool is_at_child = open.stage == request_stage::at_child;
    if (is_at_child)
      tell(open.child, cancel_call{self(), number});
    fail(number, {problem.code, problem.message, problem.retryable, is_at_child});
  }
}

void session::on(close_session /*order*/) {
  if (!state_.supervisor)
    return;
  fail_requests(session_closed(), any_request);
  drop_input_of(outbox::standing);
  after_message();
  for (const auto& [number, open] : state_.listeners)
    reply(open.request,
          answers::result(open.request, compose::subscription_meta(open.request.message->id())));
  deliver(state_.out.close());
  for (const auto& [slot, used] : state_.children)
    if (used.child)
      tell(used.child, session_left{self()});
  tell(state_.supervisor, session_ended{self()});
  cancel_wake_up();
  state_ = session_state{.who = state_.who, .agreed = state_.agreed};
}

// -- Faults ---------------------------------------------------------------------------------------

void session::on(const child_faulted& faulted) {
  fail_requests(faulted.problem, [&](const open_request& open) {
    return open.stage == request_stage::at_child && open.child == faulted.child;
  });
  lose_watches(faulted.child);
}

bool session::has_open(std::uint64_t exchange) const {
  const auto is_it = [&](const auto& entry) {
    return entry.second.request.from.number == exchange;
  };
  return std::ranges::any_of(state_.requests, is_it) ||
         std::ranges::any_of(state_.listeners, is_it) ||
         std::ranges::any_of(state_.gatherings, is_it);
}

void session::turn_down(const from_client& incoming, const failure& problem) {
  if (incoming.message->is_request() && !has_open(incoming.from.number))
    reply(incoming.from,
          {incoming.from.number, compose::failure_answer(*incoming.message, problem)});
}

void session::turn_down(const batch_from_client& batch, const failure& problem) {
  if (!has_open(batch.from.number))
    reply(batch.from, {batch.from.number, compose::error({}, rpc_code::internal_error, problem)});
}

/// All work in progress fails, as any of it may be half done. What the client has agreed, and the
/// children that hold its state, stay: few clients could open a session again by themselves.
void session::recover(const failure& problem) {
  if (!state_.supervisor)
    return;
  state_.past.note_failure(problem, now());
  state_.past.expect_restart();
  state_.past.note_start(now());
  wake_by(now() + limits::fault_pause);
  for (const auto& [number, whole] : std::exchange(state_.gatherings, {})) {
    const auto& request = whole.request;
    reply(request, {request.from.number,
                    request.message ? compose::failure_answer(*request.message, problem)
                                    : compose::error({}, rpc_code::internal_error, problem)});
  }
  fail_requests(problem, any_request);
  drop_input_of(outbox::standing);
  state_.parked.clear();
  state_.rounds.clear();
  state_.questions.clear();
  ask_for_view();
}

actor_status session::status() const {
  const auto& who = state_.who;
  const auto era = state_.agreed ? to_string(state_.agreed->version) : "stateless";
  const auto* const condition = state_.view ? "running" : "starting";
  return state_.past.report(
      {.label = fmt::format("{}{}{}, {}", who.caller.principal(),
                            who.place.directory.empty() ? "" : " in ", who.place.directory,
                            state_.agreed || who.nonce.empty() ? era : "stdio"),
       .state = state_.supervisor ? condition : "stopping",
       .open_calls = state_.requests.size()});
}

} // namespace fleetgate
