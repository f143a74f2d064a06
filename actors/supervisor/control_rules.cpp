#include "actors/supervisor/control_rules.hpp"

#include "actors/supervisor/edits.hpp"
#include "messages/overloaded.hpp"
#include "messages/text.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace fleetgate::control_rules {
namespace {

struct command_facts {
  std::string action;
  audit_kind kind;
  control_role least_role;
  std::string target;
};

command_facts facts_of(const control_command& command) {
  using enum control_role;
  using enum audit_kind;
  using facts = command_facts;
  return std::visit(
      overloaded{
          [](const report_readiness&) { return facts{"readiness", read, none}; },
          [](const report_fleet&) { return facts{"servers", read, views}; },
          [](const report_log& order) { return facts{"logs", read, operates, order.server.name}; },
          [](const report_actors& order) { return facts{"actors", read, administers, order.id}; },
          [](const report_catalog& order) { return facts{order.purpose, read, administers}; },
          [](const report_audit&) { return facts{"audit", read, administers}; },
          [](const refresh_servers&) { return facts{"refresh", change, operates}; },
          [](const restart_server& order) {
            return facts{"restart", change, operates, order.server.name};
          },
          [](const import_servers& order) {
            return facts{"import", change, administers, order.source};
          },
          [](const remove_server& order) {
            return facts{"remove", change, administers, order.server.name};
          },
          [](const approve_tools& order) {
            return facts{"approve", change, administers, order.server.name};
          },
          [](const create_token& order) {
            return facts{"token create", change, administers, order.token.name};
          },
          [](const revoke_token& order) {
            return facts{"token revoke", change, administers, order.name};
          },
          [](const manage_logins& order) { return facts{"logins", read, none, order.server.name}; },
          [](const query_graph& query) {
            return facts{
                fmt::format("graph {}", boost::describe::enum_to_string(query.question, "")), read,
                views, query.subject + (query.target.empty() ? "" : " " + query.target)};
          },
          [](const push_region& order) {
            return facts{order.body ? "graph push" : "graph remove", change, administers,
                         order.name};
          },
          [](const report_metrics&) { return facts{"metrics", read, views}; },
          [](const examine_server& order) {
            return facts{"examine", read, administers, order.server.name};
          },
          [](const check_store&) { return facts{"store", read, administers}; },
          [](const report_widgets& order) { return facts{"widgets", read, views, order.name}; },
          [](const change_widget& order) {
            return facts{order.wanted ? "widget put" : "widget remove", change, administers,
                         order.name};
          },
          [](const make_backup&) { return facts{"backup", read, administers}; },
          [](const restore_backup&) { return facts{"backup check", read, administers}; },
          [](const restore_catalog&) { return facts{"restore", change, administers}; },
          [](const probe_for_member& order) {
            return facts{order.restarts ? "member restart" : "member refresh", change, administers,
                         order.probe.server};
          },
          [](const look_up_for_member&) { return facts{"member look-up", read, administers}; },
          [](const stop_node&) { return facts{"stop", change, administers}; }},
      command);
}

failure denied(std::string message) {
  return {failure_code::authorization_denied, std::move(message)};
}

/// Others than admins may add remote servers: operators by hand, and anyone under a lease whose
/// profile says so.
std::optional<failure> restrict(import_servers& order, const verified_caller& caller,
                                const access& rights) {
  const bool is_lease = order.source == lease_source(caller.principal());
  if (!order.profiles.empty() || !order.widgets.empty() || order.declared ||
      (!is_lease && (!order.source.empty() || rights.role() < control_role::operates)))
    return denied("This needs the role admin");
  for (auto& entry : order.entries) {
    auto* const remote = std::get_if<remote_launch>(&entry.how);
    if (remote == nullptr || !remote->ca_file.empty())
      return denied(R"(Only an admin can register a "command" or a "ca_file")");
    // With these it could stand in for another server.
    if (!entry.workspace.empty() || entry.settings.prefix)
      return denied(R"(Only an admin can give a server a "workspace" or a "prefix")");
    if (!entry.settings.node.empty())
      return denied(R"(Only an admin can tie a server to a "node")");
    // Whoever may use a server sees what it binds.
    if (!entry.settings.binds.empty())
      return denied(R"(Only an admin can give a server "binds")");
    if (!rights.may_register(entry.name) || entry.settings.lease.has_value() != is_lease)
      return denied("This token may not register a server of this name");
    remote->public_only = remote->public_only || !rights.may_use_private_addresses();
    // The node's own variables are none of their business.
    entry.context = {};
  }
  order.is_restricted = true;
  return std::nullopt;
}

/// An admin may see and end the logins of others, but make only their own.
std::optional<failure> restrict(manage_logins& order, const verified_caller& caller,
                                const access& rights) {
  const bool oversees = rights.role() == control_role::administers &&
                        (order.action == login_action::list || order.action == login_action::end);
  if (order.principal.empty() && (!oversees || order.action != login_action::list))
    order.principal = caller.principal();
  if (!oversees && order.principal != caller.principal())
    return denied("Only an admin can see or end the logins of others, and nobody can make them");
  return std::nullopt;
}

} // namespace

outcome<control_command> permit(control_command command, const verified_caller& caller,
                                const access& rights) {
  if (auto* const order = std::get_if<manage_logins>(&command))
    if (auto problem = restrict(*order, caller, rights))
      return *problem;
  const auto least_role = facts_of(command).least_role;
  if (rights.role() >= least_role)
    return command;
  if (auto* const order = std::get_if<import_servers>(&command)) {
    if (auto problem = restrict(*order, caller, rights))
      return *problem;
    return command;
  }
  if (const auto* const order = std::get_if<remove_server>(&command);
      order != nullptr && order->only_from == lease_source(caller.principal()))
    return command;
  return denied(fmt::format("This needs the role {}", to_string(least_role)));
}

snapshot_ptr visible_part(const snapshot_ptr& catalog, const access& rights,
                          const std::string& principal, const std::set<std::string>* wanted) {
  if (rights.role() == control_role::administers)
    return catalog;
  snapshot seen{catalog->stamp};
  for (const auto& [id, server] : catalog->servers) {
    if (wanted != nullptr && !wanted->contains(id))
      continue;
    const auto listed = catalog->listing_for({id, principal});
    if (!rights.shows(*server, listed.get()))
      continue;
    auto without_paths = *server;
    without_paths.sources.clear();
    seen.servers.emplace(id, std::make_shared<const registration>(std::move(without_paths)));
    if (catalog->damaged.contains(id))
      seen.damaged.insert(id);
    if (!listed)
      continue;
    auto allowed = *listed;
    for (const auto which : families)
      std::erase_if(allowed.components[which],
                    [&](const component& part) { return !rights.allows(*server, which, part); });
    seen.listings.emplace(listing_key{id, ""}, std::make_shared<const listing>(std::move(allowed)));
  }
  return std::make_shared<const snapshot>(std::move(seen));
}

outcome<std::string> resolve(const snapshot& catalog, const server_reference& server,
                             const access& rights) {
  snapshot seen;
  for (const auto& [id, other] : catalog.servers)
    if ((other->entry.name == server.name || id == server.name) &&
        (rights.role() == control_role::administers ||
         rights.shows(*other, catalog.find_listing({id, ""}).get())))
      seen.servers.emplace(id, other);
  return edits::resolve(seen, server);
}

audit_entry entry_for(const control_request& request) {
  auto [action, kind, least_role, target] = facts_of(request.command);
  return {kind, request.caller ? request.caller->principal() : "", std::move(action),
          printable(target, limits::audit_target_bytes)};
}

} // namespace fleetgate::control_rules
