#include "actors/session/meta_targets.hpp"
#include "actors/session/session_actor.hpp"

#include <algorithm>

namespace fleetgate {

/// A server's tool with such a name keeps it wherever the meta-tools are not listed.
std::optional<meta_tool> session::meta_tool_in(const client_request& request) const {
  const auto& message = *request.message;
  const auto tool = message.method() == rpc_method::tools_call
                        ? parse_meta_tool(message.get("name"))
                        : std::nullopt;
  if (tool && !state_.menu.searches(*state_.view, request) &&
      state_.view->routes[family::tools].contains(std::string{to_string(*tool)}))
    return std::nullopt;
  return tool;
}

/// Makes the request the call that it stands for. Returns why it cannot, if so.
std::optional<failure> session::delegate(meta_tool tool, open_request& open) {
  auto inner = unwrap(tool, open.request.message);
  if (!inner)
    return inner.error();
  open.request.message = std::move(inner->message);
  // The client could not know which arguments the tool wants repeated in headers.
  open.request.headers.reset();
  open.terms = std::move(inner->terms);
  return std::nullopt;
}

/// Returns whether the request was answered.
bool session::serve_meta_tool(meta_tool tool, std::uint64_t number, open_request& open) {
  if (awaits_newer_view())
    return false;
  meta_arguments given{tool, *open.request.message};
  if (tool == meta_tool::load || tool == meta_tool::unload) {
    const auto chosen = meta_targets::selection(given, *state_.view);
    const auto result =
        tool == meta_tool::load ? load(chosen, given, open) : unload(chosen, given, open);
    if (!result)
      return turn_away(open, result.error());
    record(open, chosen.failed.empty() ? "ok" : "tool-error");
    reply(open.request, answers::structured(open.request, *result,
                                            chosen.tools.empty() && !chosen.failed.empty()));
    return true;
  }
  const auto problem =
      tool == meta_tool::find ? begin_search(number, given) : ask_fleet(number, given);
  if (problem)
    return turn_away(open, *problem);
  open.stage = request_stage::looking_up;
  return false;
}

/// A client that is told to search must then be listed the means.
std::string_view session::instructions_for(const client_request& request) {
  const auto& view = *state_.view;
  if (!state_.menu.searches(view, request))
    return view.instructions;
  if (!state_.who.nonce.empty())
    state_.menu.settle(view);
  return view.search_instructions;
}

to_client session::list_tools(const client_request& request) {
  const auto& view = *state_.view;
  if (!state_.who.nonce.empty())
    state_.menu.settle(view);
  if (!is_modern(request.version))
    state_.reminder.on_listed();
  const auto beside_meta = state_.menu.short_list(view, request);
  return beside_meta ? answers::short_list(request, *beside_meta)
                     : answers::list(request, view, family::tools);
}

// -- Searching ------------------------------------------------------------------------------------

std::optional<failure> session::begin_search(std::uint64_t number, meta_arguments& given) {
  auto query = given.required_text("query");
  const auto limit = given.count("limit").value_or(limits::found_tools);
  if (limit == 0)
    given.complain(R"("limit" must be at least 1)");
  if (given.problem())
    return given.problem();
  if (state_.searches >= limits::open_searches)
    return failure{failure_code::rate_limited, "Too many searches are open at once", true};
  ++state_.searches;
  tell(state_.supervisor,
       search_tools{self(), number, state_.who.caller.principal(), state_.view, std::move(query),
                    std::min<std::size_t>(limit, limits::most_found_tools)});
  return std::nullopt;
}

void session::on(const tools_found& found) {
  state_.searches -= std::min<std::size_t>(state_.searches, 1);
  const auto open = state_.requests.find(found.exchange);
  if (open == state_.requests.end())
    return;
  if (found.problem)
    return fail(found.exchange, *found.problem);
  // A profile has changed meanwhile. A mere new generation does not make the answer wrong.
  if (!state_.view_fits || found.view->rights != state_.view->rights)
    return try_again(found.exchange);
  finish(found.exchange, answers::structured(open->second.request, meta_results::found(found)),
         "ok");
}

// -- The fleet's state ----------------------------------------------------------------------------

std::optional<failure> session::ask_fleet(std::uint64_t number, meta_arguments& given) {
  auto page = meta_targets::page(given, *state_.view);
  if (!page)
    return page.error();
  tell(state_.supervisor,
       show_fleet{state_.who.caller, self(), number, std::move(page->servers), page->is_detailed});
  return std::nullopt;
}

void session::on(const fleet_shown& shown) {
  const auto open = state_.requests.find(shown.exchange);
  if (open == state_.requests.end())
    return;
  const auto& request = open->second.request;
  const auto& view = *state_.view;
  const auto tool = parse_meta_tool(request.message->get("name")).value();
  meta_arguments given{tool, *request.message};
  const auto page = meta_targets::page(given, view);
  if (!page || !state_.view_fits)
    return try_again(shown.exchange);
  const auto describe = tool == meta_tool::catalog ? meta_results::catalog : meta_results::status;
  finish(shown.exchange, answers::structured(request, describe(shown.fleet, *page, view)), "ok");
}

} // namespace fleetgate
