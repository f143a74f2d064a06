#include "adapters/server/admission.hpp"

#include "adapters/http/mcp_headers.hpp"
#include "adapters/server/cookies.hpp"
#include "adapters/server/forwarding.hpp"
#include "adapters/server/mcp_endpoint.hpp"
#include "adapters/server/page_endpoint.hpp"
#include "messages/actor.hpp"
#include "messages/audit_entry.hpp"
#include "messages/text.hpp"
#include "messages/wire/compose.hpp"

#include <boost/json.hpp>
#include <fmt/format.h>

namespace fleetgate {
namespace {

constexpr std::string_view metadata_path = "/.well-known/oauth-protected-resource";

std::string_view path_of(const http::head& request) {
  return std::string_view{request.target}.substr(0, request.target.find('?'));
}

std::optional<endpoint> endpoint_of(std::string_view path) {
  if (path == "/mcp" || path == "/mcp/")
    return endpoint::mcp;
  if (path.starts_with("/api/") || path == "/metrics" || path == "/graph" ||
      path.starts_with("/graph/"))
    return endpoint::api;
  if (path.starts_with(oauth::link_path) || path == oauth::callback_path ||
      path == oauth::document_path)
    return endpoint::login;
  if (path.starts_with("/cluster/"))
    return endpoint::member;
  if (path == "/healthz")
    return endpoint::health;
  if (path == "/readyz")
    return endpoint::readiness;
  if (path.starts_with(metadata_path) &&
      (path == metadata_path || path.substr(metadata_path.size()) == "/mcp"))
    return endpoint::resource_metadata;
  return is_page_path(path) ? std::optional{endpoint::page} : std::nullopt;
}

/// A browser's proof has a half in its cookie, and is then put together in `joined`.
std::string_view authorization_of(const http::head& request, std::string& joined) {
  const auto header = request.get("authorization");
  if (!header.starts_with(browser_scheme))
    return header;
  return joined = fmt::format("{} {}", header, sign_in_cookie(request).value());
}

refusal forbidden(std::string message) {
  return {403, {failure_code::authorization_denied, std::move(message)}};
}

refusal unproven(const jwt_refusal& why, const gate& node) {
  if (!node.tokens.is_sure())
    return {503,
            {failure_code::store_unavailable,
             "This node has been without etcd for too long to know which tokens still hold", true}};
  if (why.lacks_key && node.keys->problem())
    return {503,
            {failure_code::node_unavailable,
             "The node cannot read its OpenID provider's keys; its log says why", true},
            true};
  return {401,
          {failure_code::authorization_required,
           fmt::format("The token {}. Send Authorization: Bearer TOKEN, with {}one from: fleetgate "
                       "token create NAME",
                       why.cause,
                       node.keys ? "an access token of the node's OpenID provider, or "
                                 : "the token in the data directory's owner.token, or ")},
          why.lacks_key};
}

std::string challenge_for(const http::head& request, const gate& node) {
  std::string challenge = R"(Bearer realm="fleetgate")";
  if (!request.get("authorization").empty())
    challenge += R"(, error="invalid_token")";
  if (node.keys)
    challenge += fmt::format(R"(, resource_metadata="{}{}/mcp")", node.public_url, metadata_path);
  if (const auto& scopes = node.tokens.provider().scopes; node.keys && !scopes.empty())
    challenge += fmt::format(R"(, scope="{}")", fmt::join(scopes, " "));
  return challenge;
}

std::size_t calls_in(const rpc_message& message) {
  if (!message.is_request())
    return 0;
  if (message.method() == rpc_method::listen)
    return raw::elements(raw::find(message.get("notifications"), "resourceSubscriptions")).size();
  return message.method() == rpc_method::task_list || !target_key(message.method()).empty() ? 1 : 0;
}

std::optional<failure> take_calls(gate& node, const proof& proved, std::size_t calls,
                                  time_point now) {
  const auto most = proved.calls_per_minute;
  const auto wait = node.rates.take(proved.caller.value().principal(), most, calls, now);
  if (wait == milliseconds{})
    return std::nullopt;
  const auto advice =
      calls <= most ? fmt::format("try again in {} s", std::chrono::ceil<seconds>(wait).count())
                    : fmt::format("this request alone makes {}", calls);
  return failure{failure_code::rate_limited,
                 fmt::format("Your profile allows {} calls a minute; {}", most, advice),
                 calls <= most};
}

void record_excess(const gate& node, const proof& proved, std::string_view action,
                   std::string target) {
  tell(node.audit, audit_entry{audit_kind::denial,
                               proved.caller.value().principal(),
                               std::string{action},
                               std::move(target),
                               {},
                               to_string(failure_code::rate_limited)});
}

} // namespace

boost::system::result<endpoint, refusal> admit(const http::head& request, gate& node,
                                               last_proof& last) {
  if (!node.origins.allows_host(request.get("host")))
    return forbidden("The Host header names neither loopback nor the node's --public-url");
  if (const auto origin = request.get("origin");
      !origin.empty() && !node.origins.allows_origin(origin))
    return forbidden("The Origin header names neither loopback nor the node's --public-url");
  const auto target = endpoint_of(path_of(request));
  if (!target || (target == endpoint::resource_metadata && !node.keys) ||
      (target == endpoint::member && node.cluster == nullptr))
    return refusal{404, {failure_code::not_found, "There is no such route; MCP is at /mcp"}};
  const auto pass = request.get(cluster::member_header);
  if (node.cluster != nullptr && (target == endpoint::member || !pass.empty()) &&
      !node.cluster->admits(pass))
    return refusal{
        misdirected_status,
        {failure_code::authorization_denied, "This is for the nodes of the cluster alone"}};
  if (!needs_token(*target))
    return *target;
  if (node.cluster != nullptr && pass.empty() &&
      request.get("authorization").starts_with(browser_scheme) &&
      keeper_of_sign_in(request, node) != nullptr)
    return endpoint::foreign_sign_in;

  std::string joined;
  const auto authorization = authorization_of(request, joined);
  // `--anonymous` opens /mcp alone.
  if (authorization.empty() && target != endpoint::mcp)
    return unproven({"is missing"}, node);
  const auto& proved = node.tokens.verify(authorization, last);
  if (!proved.caller)
    return unproven(proved.refusal, node);
  if (!proved.is_granted)
    return forbidden("No profile is for this token; an admin can see why with: fleetgate profiles");
  if (request.content_length > limits::request_bytes)
    return refusal{413, compose::request_too_large()};
  return *target;
}

void send_refusal(response& reply, const http::head& request, const refusal& refused,
                  const gate& node, const last_proof& last) {
  const bool is_mcp = endpoint_of(path_of(request)) == endpoint::mcp;
  if (refused.status == 401)
    reply.add_header("WWW-Authenticate", challenge_for(request, node));
  if (refused.status == 401 || refused.status == 403) {
    const auto& [authorization, proved, edition] = last;
    std::string joined;
    const bool is_known =
        proved.caller && authorization.reveal() == authorization_of(request, joined);
    // What a stranger asks for is left out, so that all their refusals are few.
    tell(node.audit, audit_entry{.kind = audit_kind::denial,
                                 .principal = is_known ? proved.caller->principal() : "",
                                 .action = is_known ? printable(request.method, 20) : "request",
                                 .target = is_known ? printable(path_of(request)) : "",
                                 .outcome = to_string(refused.problem.code),
                                 .detail = refused.problem.message.substr(
                                     0, refused.problem.message.find(". "))});
  }
  if (is_mcp)
    refuse_mcp(reply, refused.status, refused.problem);
  else
    reply.send_problem(refused.status, refused.problem);
}

boost::json::object resource_metadata(const gate& node) {
  const auto& provider = node.tokens.provider();
  boost::json::object metadata{{"resource", node.public_url + "/mcp"},
                               {"resource_name", "Fleetgate"},
                               {"authorization_servers", boost::json::array{provider.issuer}},
                               {"bearer_methods_supported", boost::json::array{"header"}}};
  if (!provider.scopes.empty())
    metadata["scopes_supported"] = boost::json::value_from(provider.scopes);
  return metadata;
}

std::optional<failure> charge(gate& node, const proof& proved, const from_client& single,
                              time_point now) {
  const auto& message = *single.message;
  const auto calls = proved.calls_per_minute == 0 ? 0 : calls_in(message);
  auto problem = calls == 0 ? std::nullopt : take_calls(node, proved, calls, now);
  if (problem)
    record_excess(node, proved, to_string(message.method()), raw::text(message.get("name")));
  return problem;
}

std::optional<failure> charge(gate& node, const proof& proved, const batch_from_client& batch,
                              time_point now) {
  auto problem = proved.calls_per_minute == 0 ? std::nullopt
                                              : take_calls(node, proved, batch.texts.size(), now);
  if (problem)
    record_excess(node, proved, "batch", {});
  return problem;
}

bool charge(gate& node, const proof& proved, const intent::converse& talk, time_point now,
            response& reply) {
  std::optional<failure> problem;
  if (const auto* const single = std::get_if<from_client>(&talk.message)) {
    problem = charge(node, proved, *single, now);
    if (problem && talk.present != nullptr)
      reply.send_problem(*problem);
    else if (problem)
      reply.send(200, http::json_type, compose::failure_answer(*single->message, *problem));
  } else if (const auto* const batch = std::get_if<batch_from_client>(&talk.message)) {
    problem = charge(node, proved, *batch, now);
    if (problem)
      refuse_mcp(reply, 429, *problem);
  }
  return !problem;
}

} // namespace fleetgate
