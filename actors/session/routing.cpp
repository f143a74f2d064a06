#include "actors/session/routing.hpp"

#include "actors/rules/names.hpp"
#include "actors/rules/uri_routing.hpp"
#include "messages/text.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace fleetgate {
namespace {

failure unknown(family which, std::string_view name) {
  return {failure_code::not_found,
          fmt::format("Unknown {}: {}", terms[which].noun, printable(name, 200))};
}

outcome<destination> find_listed(const catalog_view& view, family which, std::string_view value) {
  const auto name = raw::text(value);
  const auto found = view.routes[which].find(name);
  if (found != view.routes[which].end())
    return destination{&found->second, found->second.upstream};
  return absence_of(view, which, name);
}

outcome<destination> find_resource(const catalog_view& view, const bytes& value,
                                   const reference_memory& given) {
  const auto uri = raw::text(value.view());
  const auto found = route_uri(view, uri, given.server_of(uri));
  if (found.way == nullptr || !view.rights.allows_uri(*found.way->server, found.uri))
    return unknown(family::resources, uri);
  return destination{found.way, found.uri == uri ? value : bytes{raw::quote(found.uri)}};
}

/// Only a task that this principal was given leads anywhere, so nobody reads another's.
outcome<destination> find_task(const catalog_view& view, const rpc_message_ptr& request,
                               const reference_memory& given) {
  const auto server = view.servers.find(given.server_of(reference_in(*request)));
  const bytes value{request, request->get("taskId")};
  const auto id = raw::text(value.view());
  if (server == view.servers.end())
    return failure{failure_code::not_found, "Unknown task: " + printable(id, 200)};
  const auto alias = names::alias_prefix(*server->second.server);
  return destination{&server->second,
                     id.starts_with(alias) ? bytes{raw::quote(id.substr(alias.size()))} : value};
}

/// As the header would have it, or nothing for an argument that is absent or null.
std::optional<std::string> argument_at(const rpc_message& call,
                                       const std::vector<std::string>& path) {
  auto value = call.get("arguments");
  for (const auto& key : path)
    value = raw::find(value, key);
  if (raw::is_string(value))
    return raw::text(value);
  return raw::is_number(value) || raw::is_boolean(value) ? std::optional{std::string{value}}
                                                         : std::nullopt;
}

bool is_same_value(const std::string& header, const std::string& argument) {
  const auto number = to_number<double>(argument);
  return header == argument || (number && number == to_number<double>(header));
}

outcome<destination> find_completer(const catalog_view& view, const bytes& reference) {
  const bool is_prompt = raw::says(raw::find(reference.view(), "type"), "ref/prompt");
  const auto value = raw::find(reference.view(), is_prompt ? "name" : "uri");
  if (!raw::is_string(value))
    return failure{failure_code::invalid_input, R"("ref" must name a prompt or a resource)"};
  auto found = find_listed(view, is_prompt ? family::prompts : family::templates, value);
  if (!found && !is_prompt)
    found = find_resource(view, reference.slice(value), {});
  if (found)
    found->target = bytes{raw::replace(reference.view(), value, found->target.view())};
  return found;
}

} // namespace

failure absence_of(const catalog_view& view, family which, const std::string& name) {
  if (const auto held = view.withheld.find(name); which == family::tools &&
                                                  held != view.withheld.end() &&
                                                  held->second == withholding::quarantined)
    return {failure_code::tool_quarantined,
            name + " is new or has changed, and waits for an admin's: fleetgate approve"};
  auto problem = unknown(which, name);
  for (const auto& id : view.unlisted)
    if (const auto& way = view.servers.at(id);
        way.listed->server_revision == 0 && name.starts_with(way.server->prefix + "__"))
      problem.message += fmt::format(
          "; {} is still starting, or has failed; see: fleetgate servers", way.server->entry.name);
  return problem;
}

outcome<destination> find_destination(const catalog_view& view, const rpc_message_ptr& request,
                                      const reference_memory& given) {
  const auto key = target_key(request->method());
  const auto target = request->get(key);
  if (request->method() == rpc_method::complete)
    return find_completer(view, {request, target});
  if (!raw::is_string(target))
    return failure{failure_code::invalid_input, fmt::format(R"("{}" must be a string)", key)};
  if (key == "uri")
    return find_resource(view, {request, target}, given);
  if (key == "taskId")
    return find_task(view, request, given);
  return find_listed(
      view, request->method() == rpc_method::tools_call ? family::tools : family::prompts, target);
}

std::string reference_in(const rpc_message& request) {
  const auto key = target_key(request.method());
  if ((key != "uri" && key != "taskId") || !raw::is_string(request.get(key)))
    return {};
  return fmt::format("{}{}", key == "uri" ? "" : reference_memory::task_mark,
                     raw::text(request.get(key)));
}

named_target target_of(const rpc_message& request) {
  auto key = target_key(request.method());
  auto value = request.get(key);
  if (request.method() == rpc_method::complete) {
    key = raw::says(raw::find(value, "type"), "ref/prompt") ? "name" : "uri";
    value = raw::find(value, key);
  }
  return {key, raw::text(value)};
}

bool is_denied(const catalog_view& view, const rpc_message& request) {
  const auto [key, target] = target_of(request);
  if (key != "uri")
    return key == "name" && view.withheld.contains(target);
  const auto found = route_uri(view, target, view.sole_resource_server);
  return found.way != nullptr && !view.rights.allows_uri(*found.way->server, found.uri);
}

outcome<destination> last_resort(const catalog_view& view, const rpc_message_ptr& request,
                                 failure otherwise) {
  if (const auto [key, name] = target_of(*request); key == "name" && !view.withheld.contains(name))
    for (const auto& [id, way] : view.servers)
      if (way.listed->traits.awaits_login && name.starts_with(way.server->prefix + "__"))
        return destination{&way};
  const auto sole = view.servers.find(view.sole_resource_server);
  if (sole == view.servers.end() || target_key(request->method()) != "uri" ||
      otherwise.code != failure_code::not_found || is_denied(view, *request))
    return otherwise;
  return destination{&sole->second, {request, request->get("uri")}};
}

outcome<std::vector<parameter_header>>
parameter_headers(const route& tool, const rpc_message& call,
                  const std::optional<std::vector<parameter_header>>& sent) {
  auto headers = sent.value_or(std::vector<parameter_header>{});
  for (const auto& parameter : tool.mirrored) {
    const auto is_it = [&](const parameter_header& header) {
      return equals_ignoring_case(header.name, parameter.header);
    };
    const auto argument = argument_at(call, parameter.path);
    const auto differs = [&](const parameter_header& header) {
      return is_it(header) && !(argument && is_same_value(header.value, *argument));
    };
    if (sent && (std::ranges::any_of(headers, differs) ||
                 (argument && std::ranges::none_of(headers, is_it))))
      return failure{failure_code::invalid_input,
                     fmt::format("The header Mcp-Param-{} is missing, or differs from the body",
                                 parameter.header)};
    std::erase_if(headers, is_it);
    if (argument)
      headers.push_back({parameter.header, *argument});
  }
  return headers;
}

} // namespace fleetgate
