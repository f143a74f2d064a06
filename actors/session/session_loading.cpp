#include "actors/session/meta_results.hpp"
#include "actors/session/session_actor.hpp"
#include "messages/wire/compose.hpp"

namespace fleetgate {

/// A modern client's list must not depend on its calls, and a whole list has nothing to gain.
bool session::can_change_list(const client_request& request) const {
  return !is_modern(request.version) && state_.menu.searches(*state_.view, request);
}

outcome<std::string> session::load(const tool_selection& chosen, meta_arguments& given,
                                   const open_request& open) {
  const bool once = given.flag("once");
  const bool may_evict = given.flag("evict");
  if (chosen.tools.empty() && chosen.servers.empty() && chosen.failed.empty())
    given.complain(R"(it needs "tools" or "servers")");
  if (given.problem())
    return given.problem().value();
  if (can_change_list(open.request)) {
    const auto made = state_.menu.loaded.load(chosen, once, may_evict);
    return made ? outcome<std::string>{report_change(*made, chosen, open.request)} : made.error();
  }
  if (chosen.tools.size() > limits::loaded_tools)
    return load_cap_exceeded(chosen.tools.size(), "name fewer");
  for (std::set<std::string_view> started; const auto* const tool : chosen.tools)
    if (started.insert(tool->server).second)
      warm_up(open, state_.view->servers.at(tool->server));
  return meta_results::definitions(chosen);
}

outcome<std::string> session::unload(const tool_selection& chosen, const meta_arguments& given,
                                     const open_request& open) {
  if (given.problem())
    return given.problem().value();
  if (!can_change_list(open.request))
    return meta_results::definitions({.failed = chosen.failed});
  const bool names_none = !given.has("tools") && !given.has("servers");
  auto& loaded = state_.menu.loaded;
  return report_change(names_none ? loaded.unload_all() : loaded.unload(chosen), chosen,
                       open.request);
}

std::string session::report_change(const loaded_tools::change& made, const tool_selection& chosen,
                                   const client_request& request) {
  if (!made.added.empty() || !made.removed.empty())
    announce_load(request);
  return meta_results::changed_list(made, chosen, state_.menu.loaded.size());
}

/// Starts the child that a call of this request's client would go to.
void session::warm_up(open_request like, const route& server) {
  if (server.listed->traits.awaits_login)
    return;
  if (const auto child = child_for(like, server))
    tell(child, start_early{});
  else
    state_.starting_early.insert(like.slot);
}

void session::note_tool_use(const client_request& request) {
  if (request.message->method() == rpc_method::tools_call &&
      state_.menu.loaded.on_called(raw::text(request.message->get("name"))))
    announce_load(request);
}

/// Many HTTP clients have no standing stream, and get the notice with their call.
void session::announce_load(const client_request& request) {
  state_.reminder.on_notice(now());
  auto notice = compose::notification(rpc_method::tools_changed);
  if (state_.out.has_standing_reader() || is_modern(request.version))
    tell_legacy_client(outbox::standing, std::move(notice));
  else
    tell_with(request, std::move(notice));
}

void session::remind_of_load(const client_request& request) {
  if (request.message->method() == rpc_method::tools_call && !is_modern(request.version) &&
      state_.reminder.repeats_at(now()))
    tell_with(request, compose::notification(rpc_method::tools_changed));
}

} // namespace fleetgate
