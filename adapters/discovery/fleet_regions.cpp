#include "adapters/discovery/fleet_regions.hpp"

#include <fmt/format.h>

namespace fleetgate::discovery {
namespace {

std::pair<health_state, std::string> condition_of(const server_status& status) {
  using enum health_state;
  // The message may quote the server, and the graph is shown more widely and kept for longer.
  const auto cause =
      fmt::format("{}; see: fleetgate servers", to_string(status.problem.value_or(failure{}).code));
  const bool still_serves = status.children > status.open_breakers;
  if (status.state == server_state::failed)
    return {still_serves ? degraded : down, cause};
  if (status.children == 0 && status.state != server_state::ready)
    return {unknown, status.state == server_state::login ? "it needs a login" : "it is starting"};
  if (status.problem)
    return {degraded, cause};
  return {healthy, status.children > 0 ? "it is running" : "it is listed, and starts on a call"};
}

void add_binds(region& content, const std::string& instance,
               const std::vector<std::string>& services, const grounds& basis) {
  for (const auto& service : services)
    content.edges.push_back({instance, node_id(node_type::service, service), basis});
}

region region_of(const inventory& entries, const grounds& basis) {
  region content;
  content.nodes.reserve(entries.size());
  for (const auto& [id, entry] : entries) {
    auto& node =
        content.nodes.emplace_back(node_claim{id, basis, entry.health, entry.label, entry.ref});
    if (const auto where = host_of(entry.url.reveal()); where && !names_a_path(entry.url.reveal()))
      node.addresses = {where->address()};
    for (const auto& [on, confidence, is_optional] : entry.depends_on)
      content.edges.emplace_back(edge_claim{id, on, basis, is_optional}).basis.confidence =
          confidence;
  }
  return content;
}

} // namespace

region node_region(const fleet_surveyed& survey, const std::string& gateway) {
  const auto& catalog = *survey.catalog;
  const bool serves = catalog.damaged.empty();
  region content{{{gateway,
                   {.evidence = serves ? "it serves its catalog" : "its catalog is damaged"},
                   serves ? health_state::healthy : health_state::down}}};
  if (serves && survey.cluster.problem)
    content.nodes.front() = {gateway, {.evidence = "it cannot reach etcd"}, health_state::degraded};
  for (const auto& member : survey.cluster.members)
    if (member != survey.cluster.node)
      content.nodes.push_back(
          {node_id(node_type::gateway, member),
           {.evidence = "it is a member of the cluster"},
           survey.cluster.problem ? health_state::unknown : health_state::healthy});
  std::set<std::string> agents{std::string{owner_principal}};
  for (const auto& [name, rules] : catalog.profiles)
    agents.insert(name);
  const auto uses_default = [](const auto& token) {
    return token.second.profile == default_profile;
  };
  if (const std::string built_in{default_profile};
      survey.sessions.contains(built_in) || std::ranges::any_of(catalog.tokens, uses_default))
    agents.insert(built_in);
  for (const auto& name : agents) {
    const auto sessions = survey.sessions.find(name);
    const bool is_there = sessions != survey.sessions.end() && sessions->second.open > 0;
    content.nodes.push_back({node_id(node_type::agent, name),
                             {.evidence = is_there ? "it has a session" : "it has no session"},
                             is_there ? health_state::healthy : health_state::unknown});
  }
  return content;
}

region sessions_region(const fleet_surveyed& survey, const std::string& gateway,
                       const std::map<std::string, session_count>& before) {
  region content;
  for (const auto& [agent, sessions] : survey.sessions) {
    const auto earlier = before.find(agent);
    if (sessions.open > 0 || earlier == before.end() || earlier->second != sessions)
      content.edges.push_back(
          {.from = node_id(node_type::agent, agent),
           .to = gateway,
           .basis = {.evidence = "a session"},
           .health = sessions.open > 0 ? health_state::healthy : health_state::unknown});
  }
  return content;
}

region instance_region(const server_status& status, const std::vector<guess>& guesses,
                       const std::string& gateway) {
  const auto& server = *status.server;
  const auto id = node_id(node_type::instance, server.id);
  auto [health, evidence] = condition_of(status);
  region content{{{id, {.evidence = std::move(evidence)}, health, server.entry.name, server.id}},
                 {{gateway, id, {.evidence = "the catalog"}}}};
  for (const auto& [member, children] : status.nodes)
    if (auto other = node_id(node_type::gateway, member); other != gateway)
      content.edges.push_back({std::move(other), id, {.evidence = "it runs a child"}});
  add_binds(content, id, server.entry.settings.binds, {graph_source::declared, "its \"binds\""});

  const auto* const remote = std::get_if<remote_launch>(&server.entry.how);
  const bool is_for_admins =
      remote != nullptr && (remote->public_only || server.entry.settings.lease);
  const bool answers = remote != nullptr && health == health_state::healthy && status.children > 0;
  for (const auto& [where, reason, confidence] : guesses) {
    // Others may see the node and not this server, so only the edge says where it is named.
    content.nodes.push_back(
        {.id = where.service_id(),
         .basis = {graph_source::guessed, "named in a server's entry", confidence, is_for_admins},
         .health = answers ? health : health_state::unknown,
         .addresses = {where.address()}});
    content.edges.push_back(
        {id, where.service_id(), {graph_source::guessed, reason, confidence, is_for_admins}});
  }
  return content;
}

region declared_region(const inventory& declared) {
  return region_of(declared, {graph_source::declared, "a fleet file"});
}

region pushed_region(const std::string& name, const pushed_inventory& pushed) {
  const grounds basis{graph_source::pushed, "pushed as " + name};
  auto content = region_of(pushed.entries, basis);
  for (const auto& [server, services] : pushed.binds)
    add_binds(content, node_id(node_type::instance, server), services, basis);
  return content;
}

} // namespace fleetgate::discovery
