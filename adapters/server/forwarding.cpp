#include "adapters/server/forwarding.hpp"

#include "adapters/http/mcp_headers.hpp"
#include "adapters/server/cookies.hpp"
#include "adapters/server/login_endpoint.hpp"
#include "messages/own_json.hpp"

#include <algorithm>

namespace fleetgate {
namespace {

bool is_forwarded(const http::head& request) {
  return !request.get(cluster::member_header).empty();
}

std::vector<detour> to_node_of(std::string_view id, const gate& node) {
  const auto mark = id.substr(0, node_mark_length);
  if (node.cluster->find(mark) == nullptr)
    return {};
  return {{std::string{mark}}};
}

/// A link's node must know who is at the browser, so the request goes by way of the node that does.
std::vector<detour> detours_for_visit(const http::head& request, gate& node) {
  if (is_forwarded(request) && !request.get(visitor_header).empty())
    return {};
  auto detours = is_forwarded(request) ? std::vector<detour>{}
                                       : to_node_of(sign_in_cookie(request).value(), node);
  detours.push_back({oauth::mark_in(visit_in(request, {})), visitor_of(request, node)});
  return detours;
}

/// One request begins a login and another waits for it, so all of a principal's go to one node.
std::vector<detour> detours_for_logins(const verified_caller& caller, const gate& node) {
  std::vector<std::string> marks{node.cluster->mark()};
  for (const auto& [mark, other] : node.cluster->others())
    marks.push_back(mark);
  return to_node_of(
      std::ranges::min(marks, {},
                       [&](const auto& mark) { return sha256(mark + caller.principal()); }),
      node);
}

} // namespace

const cluster::member* keeper_of_sign_in(const http::head& request, const gate& node) {
  return node.cluster->find(sign_in_cookie(request).value().substr(0, node_mark_length));
}

std::vector<detour> detours_for(const http::head& request, endpoint target, const std::string& body,
                                const verified_caller* caller, gate& node) {
  if (target == endpoint::login)
    return detours_for_visit(request, node);
  if (is_forwarded(request))
    return {};
  if (target == endpoint::mcp)
    return to_node_of(request.get(http::session_header), node);
  if (target == endpoint::foreign_sign_in)
    return to_node_of(sign_in_cookie(request).value(), node);
  if (target == endpoint::page && request.method == "POST")
    return to_node_of(string_member(parse_own_json(body), "link"), node);
  if (caller != nullptr && request.target.starts_with("/api/logins/") &&
      !request.get("authorization").starts_with(browser_scheme))
    return detours_for_logins(*caller, node);
  return {};
}

std::vector<detour> detours_for(const http::head& request, const rpc_message& message) {
  const auto given = message.get("requestState");
  const auto state = given.empty() || is_forwarded(request) ? "" : raw::text(given);
  if (!state.starts_with(state_mark))
    return {};
  return {{state.substr(state.size() - node_mark_length)}};
}

std::string visitor_of(const http::head& request, gate& node) {
  // Its value begins with "=", as an empty one would count as none.
  if (const auto told = request.get(visitor_header);
      node.cluster != nullptr && is_forwarded(request) && !told.empty())
    return std::string{told.substr(1)};
  return node.tokens.sign_ins().principal_of(sign_in_cookie(request).value());
}

} // namespace fleetgate
