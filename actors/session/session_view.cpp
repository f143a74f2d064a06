#include "actors/rules/isolation.hpp"
#include "actors/session/session_actor.hpp"
#include "messages/wire/compose.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace fleetgate {
namespace {

/// The slot of the child that takes whatever roots it is first given.
constexpr std::string_view any_roots = "any";

} // namespace

// -- The catalog ----------------------------------------------------------------------------------

void session::ask_for_view() {
  state_.view_is_old = true;
  state_.view_retry = never;
  tell(state_.generation, need_view{state_.who, self(), ++state_.view_ticket});
}

void session::on(generation_published published) {
  if (!state_.supervisor)
    return;
  state_.generation = std::move(published.generation);
  state_.view_fits = state_.view_fits && !published.profiles_changed;
  ask_for_view();
}

void session::on(view_ready ready) {
  if (!state_.supervisor || ready.ticket != state_.view_ticket)
    return;
  const auto before = std::exchange(state_.view, std::move(ready.view));
  if (before) {
    const auto menu_before = state_.menu;
    state_.menu.loaded.follow(*before, *state_.view);
    announce(*before, menu_before);
  }
  state_.view_is_old = false;
  state_.view_fits = true;
  release_children([&](const child_slot& slot, const server_child& used) {
    const auto found = state_.view->servers.find(slot.server);
    return found == state_.view->servers.end() || found->second.server->revision > used.revision;
  });
  resume_held();
}

void session::on(const view_failed& failed) {
  if (!state_.supervisor || failed.ticket != state_.view_ticket)
    return;
  state_.view_retry = now() + limits::fault_pause;
  wake_by(state_.view_retry);
  fail_requests(failed.problem,
                [](const open_request& open) { return open.stage == request_stage::held; });
}

void session::on(const lists_settled& /*notice*/) {
  if (state_.changes_under_way > 0)
    --state_.changes_under_way;
  resume_held();
}

bool session::awaits_newer_view() {
  if (state_.changes_under_way > 0 && now() < state_.changes_deadline) {
    wake_by(state_.changes_deadline);
    return true;
  }
  return state_.view_is_old;
}

void session::resume_held() {
  std::vector<std::uint64_t> held;
  for (const auto& [number, open] : state_.requests)
    if (open.stage == request_stage::held)
      held.push_back(number);
  for (const auto number : held)
    try_again(number);
}

// -- The workspace --------------------------------------------------------------------------------

void session::doubt_roots() {
  if (state_.agreed && raw::is_object(raw::find(state_.agreed->capabilities.view(), "roots")))
    state_.roots.doubt();
}

bool session::awaits_workspace(const client_request& request) {
  if (!state_.roots.is_open())
    return !state_.view_fits;
  if (auto question = state_.roots.ask(request.from.number, now()))
    reply(request, {request.from.number, std::move(*question), false});
  wake_by(state_.roots.deadline());
  return true;
}

void session::on_roots(const rpc_message& answer) {
  auto place = state_.roots.on_answer(answer, state_.who.place);
  if (!place)
    return;
  if (*place != state_.who.place) {
    state_.who.place = std::move(*place);
    ++state_.workspace_ticket;
    state_.view_fits = false;
    ask_for_view();
    release_children([](const child_slot&, const server_child&) { return true; });
    state_.children.clear();
    state_.starting_early.clear();
  }
  resume_held();
}

// -- Children -------------------------------------------------------------------------------------

/// Null while the supervisor is being asked for it.
child_handle session::child_for(open_request& open, const route& way) {
  const auto& request = open.request;
  const bool gives_roots_on_request =
      is_modern(request.version) && !is_modern(way.listed->traits.version) &&
      raw::is_object(raw::find(capabilities_of(request), "roots")) &&
      may_give_roots(*way.server, state_.who);
  const auto place = [&] {
    auto chosen =
        gives_roots_on_request
            ? with_roots(state_.who.place,
                         open.needs_own_child ? input::roots_brought_by(*request.message) : "")
            : state_.who.place;
    chosen.roots_on_request =
        gives_roots_on_request && !(open.needs_own_child && chosen.roots.empty());
    return chosen;
  };
  open.slot = {way.server->id};
  if (gives_roots_on_request)
    open.slot.roots =
        open.needs_own_child ? fmt::to_string(fmt::join(place().roots, " ")) : any_roots;
  if (const auto known = state_.children.find(open.slot); known != state_.children.end())
    return known->second.child;

  const auto has_own_roots = [](const child_slot& slot) {
    return !slot.roots.empty() && slot.roots != any_roots;
  };
  if (has_own_roots(open.slot) &&
      std::cmp_greater_equal(std::ranges::count_if(state_.children, has_own_roots,
                                                   [](const auto& entry) { return entry.first; }),
                             limits::root_sets))
    release_children(
        [&](const child_slot& slot, const server_child&) { return has_own_roots(slot); });
  state_.children.try_emplace(open.slot);
  tell(state_.supervisor, need_child{open.slot,
                                     {state_.who.caller, place(), state_.who.nonce},
                                     self(),
                                     state_.workspace_ticket});
  return {};
}

void session::on(call_needs_roots bounced) {
  const auto found = state_.requests.find(bounced.exchange);
  if (found == state_.requests.end())
    return;
  auto& open = found->second;
  const auto& request = open.request;
  // Completion cannot be asked for input, so it goes to the child that has no roots.
  if (input::roots_brought_by(*request.message).empty() &&
      request.message->method() != rpc_method::complete) {
    const input::entries question{
        {std::string{input::roots_key}, input::as_entry(rpc_method::roots_list, {})}};
    return finish(
        bounced.exchange,
        {request.from.number, compose::result(request.message->id(), input::required(question))},
        "input-required");
  }
  open.needs_own_child = true;
  try_again(bounced.exchange);
}

void session::on(child_granted granted) {
  if (!state_.supervisor || granted.ticket != state_.workspace_ticket) {
    tell(granted.child, session_left{self()});
    return tell(state_.supervisor, release_child{granted.child, self()});
  }
  if (state_.starting_early.erase(granted.slot) > 0)
    tell(granted.child, start_early{});
  state_.children[granted.slot] = {std::move(granted.child), granted.revision};
  resume_held();
}

void session::on(const child_refused& refused) {
  if (refused.ticket != state_.workspace_ticket)
    return;
  state_.children.erase(refused.slot);
  state_.starting_early.erase(refused.slot);
  std::vector<std::uint64_t> hit;
  for (const auto& [number, open] : state_.requests)
    if (open.stage == request_stage::held && open.slot == refused.slot)
      hit.push_back(number);
  for (const auto number : hit)
    on(call_failed{number, refused.problem});
}

void session::on(const child_idle& idle) {
  const auto needs_it = [&](const auto& entry) { return entry.second.child == idle.child; };
  if (std::ranges::none_of(state_.requests, needs_it) &&
      std::ranges::none_of(state_.watched, needs_it))
    release_children(
        [&](const child_slot&, const server_child& used) { return used.child == idle.child; });
}

void session::release_children(
    const std::function<bool(const child_slot&, const server_child&)>& is_outdated) {
  std::vector<child_handle> released;
  std::erase_if(state_.children, [&](const auto& entry) {
    const bool goes = entry.second.child && is_outdated(entry.first, entry.second);
    if (goes)
      released.push_back(entry.second.child);
    return goes;
  });
  for (const auto& child : released) {
    tell(child, session_left{self()});
    tell(state_.supervisor, release_child{child, self()});
    lose_watches(child);
  }
}

} // namespace fleetgate
