#include "actors/rules/uri_template.hpp"
#include "actors/session/references.hpp"
#include "actors/session/session_actor.hpp"
#include "messages/wire/compose.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace fleetgate {

void session::tell_with(const client_request& request, splice notice) {
  reply(request, {request.from.number, std::move(notice), false});
}

void session::on(const server_noticed& noticed) {
  if (!state_.supervisor)
    return;
  const auto& message = *noticed.notification;
  const auto method = message.method();
  if (method == rpc_method::resource_updated)
    return send_update(noticed);
  if (method == rpc_method::cancelled)
    return withdraw_question(noticed);

  const auto call = state_.requests.find(noticed.exchange);
  const auto* const modern =
      call != state_.requests.end() && is_modern(call->second.request.version)
          ? &call->second.request
          : nullptr;
  if (method == rpc_method::log_message) {
    // A modern client gets log messages only if it asks, and a legacy one unless it sets a level.
    const auto least = modern != nullptr
                           ? parse_log_level(modern->message->get_meta(meta_key::log_level))
                           : state_.level.value_or(log_level::debug);
    if (!least || parse_log_level(message.get("level")) < least)
      return;
    if (modern != nullptr)
      return tell_with(*modern, compose::notification(method, message.body()));
  } else if (!state_.agreed || state_.agreed->version < latest_legacy_version) {
    return;
  }
  auto params = std::string{message.body()};
  if (const auto task = message.get("taskId");
      method == rpc_method::task_status && raw::is_string(task))
    params = raw::replace(
        message.body(), task,
        raw::quote(reference_keeper{*state_.view, state_.references, noticed.server}.public_task(
            raw::text(task))));
  if (modern == nullptr)
    tell_legacy_client(noticed.exchange, compose::notification(method, params));
}

void session::tell_legacy_client(std::uint64_t exchange, splice text) {
  if (const auto call = state_.requests.find(exchange); call != state_.requests.end())
    tell_with(call->second.request, std::move(text));
  else if (state_.agreed)
    deliver(state_.out.send({}, {outbox::standing, std::move(text), false}, now()));
}

// -- Changes --------------------------------------------------------------------------------------

void session::announce(const catalog_view& before, const tool_menu& menu_before) {
  const auto& after = *state_.view;
  const auto differs = [&](family which) {
    return before.lists[which].version != after.lists[which].version;
  };
  const auto has_changed = [&](family which, const client_request& asker) {
    if (which != family::tools)
      return differs(which) || (which == family::resources && differs(family::templates));
    const auto earlier = menu_before.short_list(before, asker);
    const auto later = state_.menu.short_list(after, asker);
    return earlier || later ? earlier != later : differs(which);
  };
  for (const auto which : announced_families) {
    if (state_.agreed && has_changed(which, {.version = state_.agreed->version}))
      tell_legacy_client(outbox::standing, compose::notification(terms[which].changed));
    for (const auto& [number, open] : state_.listeners)
      if (open.lists[which] && has_changed(which, open.request))
        tell_with(open.request,
                  compose::notification(terms[which].changed,
                                        fmt::format("{{{}}}", compose::subscription_meta(
                                                                  open.request.message->id()))));
  }
}

void session::send_update(const server_noticed& noticed) {
  const auto& message = *noticed.notification;
  const auto value = message.get("uri");
  const auto updated = raw::text(value);
  if (const auto way = state_.view->servers.find(noticed.server);
      way == state_.view->servers.end() ||
      !state_.view->rights.allows_uri(*way->second.server, updated))
    return;
  // The server's own subscription id means nothing to the client.
  const auto other_meta = raw::without(message.get("_meta"), meta_key::subscription);
  std::set<std::pair<std::uint64_t, std::string>> told;
  for (const auto& [uri, watch] : state_.watched) {
    if (watch.child != noticed.child || !uri_template::is_part_of(updated, watch.upstream))
      continue;
    const auto shown = uri + updated.substr(watch.upstream.size());
    const auto params =
        raw::without(raw::replace(message.body(), value, raw::quote(shown)), "_meta");
    const auto with_meta = [&](const std::string& meta) {
      return meta == "{}" ? params : raw::with(params, R"("_meta":)" + meta);
    };
    if (state_.subscribed.contains(uri) && told.emplace(outbox::standing, shown).second)
      tell_legacy_client(outbox::standing, compose::notification(rpc_method::resource_updated,
                                                                 with_meta(other_meta)));
    for (const auto& [number, open] : state_.listeners)
      if (open.uris.contains(uri) && told.emplace(number, shown).second)
        tell_with(
            open.request,
            compose::notification(
                rpc_method::resource_updated,
                with_meta(raw::with(other_meta, fmt::format(R"("{}":{})", meta_key::subscription,
                                                            open.request.message->id())))));
  }
}

// -- Watched resources ----------------------------------------------------------------------------

void session::on_subscribed(const open_request& open) {
  const auto uri = raw::text(open.request.message->get("uri"));
  auto again = open.request;
  again.from = {};
  state_.watched[uri] = {open.child, raw::text(open.target.view()), std::move(again)};
  if (open.request.message->id() != own_id)
    state_.subscribed.insert(uri);
  // The child may have been released meanwhile, and whoever wanted the resource may have left.
  if (const auto used = state_.children.find(open.slot);
      used == state_.children.end() || used->second.child != open.child) {
    tell(open.child, session_left{self()});
    lose_watches(open.child);
  }
  unwatch_unless_wanted(uri);
}

void session::unwatch_unless_wanted(const std::string& uri) {
  const auto listens = [&](const auto& entry) { return entry.second.uris.contains(uri); };
  const auto will_listen = [&](const auto& entry) {
    return std::ranges::count(entry.second.uris, uri) > 0;
  };
  if (state_.subscribed.contains(uri) || std::ranges::any_of(state_.listeners, listens) ||
      std::ranges::any_of(state_.gatherings, will_listen))
    return;
  const auto entry = state_.watched.extract(uri);
  const auto is_same_upstream = [&](const auto& other) {
    return other.second.child == entry.mapped().child &&
           other.second.upstream == entry.mapped().upstream;
  };
  if (entry && entry.mapped().child && std::ranges::none_of(state_.watched, is_same_upstream))
    tell(entry.mapped().child, end_subscription{self(), entry.mapped().upstream});
}

void session::drop_listener(std::uint64_t number) {
  if (const auto entry = state_.listeners.extract(number))
    for (const auto& uri : entry.mapped().uris)
      unwatch_unless_wanted(uri);
}

void session::lose_watches(const child_handle& replaced) {
  for (auto& [uri, watch] : state_.watched) {
    if (watch.child == replaced) {
      watch.child = nullptr;
      wake_by(now());
    }
  }
}

void session::renew_lost_watches() {
  std::map<std::string, client_request> due;
  for (auto& [uri, watch] : state_.watched) {
    if (watch.child)
      continue;
    if (watch.next_renewal <= now()) {
      watch.next_renewal = now() + limits::renewal_pause;
      due.emplace(uri, watch.request);
    }
    wake_by(watch.next_renewal);
  }
  for (const auto& [uri, request] : due)
    begin_own(++state_.last_own_number, request, rpc_method::subscribe, uri);
}

} // namespace fleetgate
