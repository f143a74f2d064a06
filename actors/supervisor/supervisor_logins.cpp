#include "actors/supervisor/supervisor_actor.hpp"
#include "messages/text.hpp"

#include <fmt/format.h>

namespace fleetgate {

/// What stands in the common scope for a server that shows nothing without a login.
raw_lists supervisor::login_lists(const registration& server) {
  raw_lists lists{.traits = {.awaits_login = true}};
  lists.traits.offers[family::tools] = true;
  for (const auto which : families)
    lists.pages[which].emplace();
  const auto description = fmt::format(
      "The tools of {} are listed once the user has logged in. Call this for a link that the user "
      "must open. {}",
      server.entry.name, server.entry.settings.description);
  lists.pages[family::tools] = {bytes{fmt::format(
      R"([{{"name":"{}","description":{},"inputSchema":{{"type":"object","properties":{{}}}},)"
      R"("annotations":{{"readOnlyHint":true}}}}])",
      login_tool,
      raw::quote(printable(description.substr(0, description.find_last_not_of(' ') + 1))))}};
  return lists;
}

void supervisor::on(const need_login& request) {
  if (state_.stopping)
    tell(request.session, call_failed{request.exchange, node_stopping()});
  else if (!request.insists && state_.login_problems.contains(request.login))
    tell(request.session, call_failed{request.exchange, state_.login_problems.at(request.login)});
  else
    tell(state_.adapters.vault, request);
}

void supervisor::on(const logins_held& held) {
  const auto before = std::exchange(state_.logins, {held.logins.begin(), held.logins.end()});
  for (const auto& login : before)
    if (!state_.logins.contains(login))
      on(login_changed{login, login_change::ended});
  // The node may have stopped between a login and the reading of its lists.
  for (const auto& login : held.logins)
    if (const auto listed = state_.catalog->listing_for(login);
        !before.contains(login) && listed && listed->traits.awaits_login)
      state_.probes.want(login);
}

void supervisor::on(const login_changed& changed) {
  const auto& [login, change, is_elsewhere] = changed;
  if (change == login_change::abandoned) {
    for (const auto& [id, session] : state_.sessions)
      tell(session, login_settled{login});
    return;
  }
  if (state_.stopping)
    return;
  state_.login_problems.erase(login);
  if (change != login_change::widened)
    restart_under(login);
  if (change != login_change::ended) {
    state_.logins.insert(login);
    if (is_elsewhere) {
      state_.cluster.new_logins.insert(login);
      return settle_logins_made_elsewhere();
    }
    state_.new_logins.insert(login);
    return state_.probes.want(login);
  }
  state_.logins.erase(login);
  state_.new_logins.erase(login);
  state_.gathering.logins.push_back({login});
  // Its own listing may be on its way into the catalog.
  state_.gathering.stale_listings.insert(login);
  const auto& listings = state_.catalog->listings;
  for (auto listed = listings.lower_bound({login.server, login.scope + "/"});
       listed != listings.end() && listed->first.wider() == login; ++listed)
    state_.gathering.stale_listings.insert(listed->first);
}

/// A process has the old secrets, and a server's session may belong to the old account.
void supervisor::restart_under(const listing_key& login) {
  for (auto* const record : state_.children.of_server(login.server)) {
    if (record->principal != login.scope || record->retired)
      continue;
    tell(record->child, restart_child{});
    if (record->state == child_state::running) {
      record->reading = true;
      tell(record->child, read_lists{});
    }
  }
}

void supervisor::probe_logins(const std::string& server) {
  for (auto login = state_.logins.lower_bound({server, ""});
       login != state_.logins.end() && login->server == server; ++login)
    state_.probes.want(*login);
}

/// How it went is that user's business, and no part of the server's state.
void supervisor::note_login_probe(const listing_key& login, const lists_read& read) {
  state_.login_problems.erase(login);
  if (read.problem && !needs_login(*read.problem) && state_.logins.contains(login))
    state_.login_problems.emplace(
        login, failure{read.problem->code, read.problem->message, read.problem->retryable});
  if (read.problem && (read.problem->retryable || !read.lists) &&
      read.problem->code != failure_code::authorization_denied)
    state_.probes.retry_later(login, now());
  else
    state_.probes.forget(login);
  // One that began before the login has read nothing under it.
  if (!state_.probes.is_queued(login) && state_.new_logins.erase(login) > 0)
    state_.gathering.logins.push_back({login, read.problem});
}

void supervisor::settle_login(const login_settled& settled) {
  tell(state_.adapters.vault, settled);
  if (state_.logins.contains(settled.login))
    for (const auto& [id, session] : state_.sessions)
      tell(session, login_settled{settled.login});
}

} // namespace fleetgate
