#include "actors/session/session_actor.hpp"
#include "messages/wire/compose.hpp"

#include <algorithm>

namespace fleetgate {

void session::on(const open_stream& opened) {
  if (!state_.supervisor)
    return tell(opened.from.client, to_client{opened.from.number});
  deliver(state_.out.open(opened.from, opened.last_event));
  if (state_.reminder.is_pending() && state_.out.has_standing_reader())
    tell_legacy_client(outbox::standing, compose::notification(rpc_method::tools_changed));
}

void session::on(const make_resumable& order) {
  // Clients of earlier revisions fail on an event without data.
  const auto found = state_.requests.find(order.from.number);
  if (found != state_.requests.end() && found->second.request.version == latest_legacy_version &&
      !state_.out.has_begun(order.from.number))
    reply(order.from, {.exchange = order.from.number, .last = false});
}

void session::on(exchange_dropped dropped) {
  if (state_.out.on_dropped(dropped.exchange))
    return;
  drop_listener(dropped.exchange);
  drop_gathering(dropped.exchange);
  auto found = state_.requests.find(dropped.exchange);
  for (const auto& [number, call] : state_.parked)
    if (state_.requests.at(number).request.from.number == dropped.exchange)
      found = state_.requests.find(number);
  // The legacy revisions say that a lost connection is no cancellation.
  if (found != state_.requests.end() && found->second.request.from.number == dropped.exchange &&
      (is_modern(found->second.request.version) || found->second.stage != request_stage::at_child))
    abandon(found->first);
}

void session::cancel(std::string_view id) {
  // Stateless clients share the session, and each numbers its own requests.
  if (state_.who.nonce.empty())
    return;
  const auto has_id = [&](const auto& entry) {
    const auto& request = entry.second.request;
    // A parked call's id has been answered, and may be in use again.
    return request.message && request.message->id() == id && !state_.parked_away(entry.first);
  };
  if (const auto found = std::ranges::find_if(state_.listeners, has_id);
      found != state_.listeners.end())
    return drop_listener(found->first);
  if (const auto found = std::ranges::find_if(state_.gatherings, has_id);
      found != state_.gatherings.end()) {
    const auto from = found->second.request.from;
    drop_gathering(from.number);
    return reply(from, {from.number});
  }
  if (const auto found = std::ranges::find_if(state_.requests, has_id);
      found != state_.requests.end()) {
    reply(found->second.request, {found->second.request.from.number});
    abandon(found->first);
  }
}

void session::abandon(std::uint64_t number) {
  drop_input_of(number);
  const auto open = state_.requests.extract(number);
  record(open.mapped(), "cancelled");
  if (open.mapped().stage == request_stage::at_child)
    return tell(open.mapped().child, cancel_call{self(), number});
  state_.roots.on_exchange_dropped(number);
  if (state_.roots.is_open())
    resume_held();
}

} // namespace fleetgate
