#include "adapters/discovery/containers.hpp"

#include "adapters/config/document.hpp"
#include "adapters/discovery/addresses.hpp"
#include "messages/text.hpp"

#include <boost/algorithm/string.hpp>
#include <boost/json.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

namespace fleetgate::discovery {
namespace {

namespace json = boost::json;
using config::array_at;
using config::text_at;

/// A project, and one of its services.
using compose_name = std::pair<std::string_view, std::string>;

std::string_view compose_label(const json::value& container, const std::string& name) {
  return text_at(container, {"Labels", "com.docker.compose." + name});
}

/// Links add names such as "/web/db".
std::string container_name(const json::value& container) {
  for (const auto& listed : array_at(container, {"Names"}))
    if (const auto name = text_at(listed, {}); name.rfind('/') == 0)
      return public_label(name.substr(1));
  return public_label(text_at(container, {"Id"}).substr(0, 12));
}

/// Before API 1.52 only the text of `Status` has it.
std::pair<health_state, std::string> container_condition(const json::value& container) {
  const auto state = text_at(container, {"State"});
  if (state != "running")
    return {health_state::down, public_label(state)};
  const auto checked = text_at(container, {"Health", "Status"});
  const auto status = text_at(container, {"Status"});
  if (checked == "unhealthy" || status.ends_with("(unhealthy)"))
    return {health_state::degraded, "running, and unhealthy"};
  if (checked == "starting" || status.ends_with("(health: starting)"))
    return {health_state::degraded, "running, and still starting"};
  return {health_state::healthy, "running"};
}

std::uint16_t port_at(const json::value& port, const std::string& key) {
  json::error_code gives_zero;
  return config::member(port, {key}).to_number<std::uint16_t>(gives_zero);
}

/// Its published ports, and those at which other containers reach it by name.
std::vector<std::string> container_addresses(const json::value& container,
                                             const std::string& host) {
  std::set<std::string> addresses;
  const auto add = [&](std::string_view name, std::uint16_t port) {
    if (!name.empty() && port != 0)
      addresses.insert(host_port{boost::to_lower_copy(public_label(name)), port}.address());
  };
  for (const auto& port : array_at(container, {"Ports"})) {
    if (text_at(port, {"Type"}) != "tcp")
      continue;
    const auto bound = text_at(port, {"IP"});
    const bool is_anywhere = bound.empty() || bound == "0.0.0.0" || bound == "::";
    // Another machine's loopback is not this one's.
    const bool is_loopback = bound == "127.0.0.1" || bound == "::1";
    add(is_anywhere || is_loopback ? host : bound, port_at(port, "PublicPort"));
    add(container_name(container), port_at(port, "PrivatePort"));
    add(compose_label(container, "service"), port_at(port, "PrivatePort"));
  }
  return {addresses.begin(), addresses.end()};
}

/// The label is a list of `SERVICE[:CONDITION[:RESTART]]`.
std::vector<std::string> needed_services(const json::value& container) {
  std::vector<std::string> needs;
  boost::split(needs, compose_label(container, "depends_on"), boost::is_any_of(","));
  std::erase_if(needs, [](const std::string& need) {
    return need.empty() || boost::contains(need, ":service_completed_successfully");
  });
  for (auto& need : needs)
    need.resize(std::min(need.find(':'), need.size()));
  return needs;
}

} // namespace

region containers_region(const json::array& containers, const std::string& engine,
                         const std::string& host) {
  std::map<std::string, const json::value*> by_id;
  for (const auto& container : containers)
    by_id.emplace(node_id(node_type::service, container_name(container)), &container);

  region content;
  std::map<compose_name, std::vector<std::string>> replicas;
  for (const auto& [id, container] : by_id) {
    const auto [health, state] = container_condition(*container);
    content.nodes.push_back({.id = id,
                             .basis = {graph_source::docker, "its container is " + state},
                             .health = health,
                             .ref = public_label(text_at(*container, {"Id"})),
                             .addresses = container_addresses(*container, host)});
    content.edges.push_back({id, engine, {graph_source::docker, "it is a container"}});
    // What `compose run` has left behind is no replica.
    if (compose_label(*container, "oneoff") != "True")
      replicas[compose_name{compose_label(*container, "project"),
                            compose_label(*container, "service")}]
          .push_back(id);
  }
  for (const auto& [id, container] : by_id) {
    for (auto& service : needed_services(*container)) {
      const auto& needed = replicas[{compose_label(*container, "project"), std::move(service)}];
      for (const auto& other : needed)
        content.edges.push_back(
            {id, other, {graph_source::docker, "its Compose file"}, needed.size() > 1});
    }
  }
  return content;
}

} // namespace fleetgate::discovery
