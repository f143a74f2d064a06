#include "adapters/server/page_endpoint.hpp"

#include "adapters/dashboard/files.hpp"
#include "adapters/server/cookies.hpp"
#include "adapters/system/random.hpp"
#include "messages/actor.hpp"
#include "messages/encoding.hpp"
#include "messages/own_json.hpp"

#include <boost/algorithm/string.hpp>
#include <boost/json.hpp>
#include <fmt/format.h>

namespace fleetgate {
namespace {

constexpr std::string_view sign_in_path = "/sign-in";
constexpr std::string_view provider_path = "/sign-in/provider";

void send_file(const dashboard::file& wanted, const http::head& request, response& reply) {
  reply.add_header(
      "Content-Security-Policy",
      "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
      "connect-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'; "
      "require-trusted-types-for 'script'");
  reply.add_header("X-Content-Type-Options", "nosniff");
  reply.add_header("Referrer-Policy", "same-origin");
  reply.add_header("Cross-Origin-Opener-Policy", "same-origin");
  reply.add_header("Cache-Control", "no-cache");
  reply.add_header("ETag", wanted.tag);
  if (request.get("if-none-match") == wanted.tag)
    reply.send(304);
  else
    reply.send(200, wanted.content_type, splice{} << wanted.content);
}

/// Why this cannot sign in, if so.
std::optional<failure> sign_in_fault(const proof& proved) {
  if (!proved.caller)
    return failure{failure_code::authorization_required,
                   fmt::format("The token {}", proved.refusal.cause)};
  if (proved.role < control_role::views)
    return failure{failure_code::authorization_denied,
                   "The dashboard needs a profile with the role viewer; an admin can give you one"};
  return std::nullopt;
}

void record_sign_in(const gate& node, const proof& proved, const std::optional<failure>& problem) {
  tell(node.audit, audit_entry{.kind = problem ? audit_kind::denial : audit_kind::login,
                               .principal = proved.caller ? proved.caller->principal() : "",
                               .action = "sign-in",
                               .outcome = problem ? to_string(problem->code) : "ok"});
}

intent::any sign_in(const http::head& request, const std::string& body, gate& node,
                    response& reply) {
  // Any page on loopback passes the usual check, and could sign the browser in as someone else.
  const auto origin = request.get("origin");
  if (!origin.empty() && origin != node.public_url &&
      !origin.ends_with("//" + std::string{request.get("host")}))
    return intent::forbidden{"Only the node's own page may sign in"};
  const auto given = parse_own_json(body);
  const auto code = string_member(given, "link");
  // It may have been copied with its "Bearer".
  const auto token = boost::trim_copy(string_member(given, "token"));
  const auto proved = code.empty()
                          ? node.tokens.verify("Bearer " + token.substr(token.rfind(' ') + 1))
                          : node.tokens.redeem(code, node_cookie{request, "verifier"}.value());
  auto problem = sign_in_fault(proved);
  record_sign_in(node, proved, problem);
  if (problem && !proved.caller && !code.empty())
    problem->message =
        "This link has been used, or has expired. For a new one, run: fleetgate dashboard";
  if (problem) {
    reply.send_problem(proved.caller ? 403 : 401, *problem);
    return intent::answered{};
  }
  const auto [cookie, key] = node.tokens.sign_ins().add(proved);
  reply.add_header("Set-Cookie",
                   sign_in_cookie(request).setting(cookie.reveal(), limits::sign_in_time,
                                                   origin.starts_with("https:")));
  reply.send_json(200, boost::json::object{{"key", key.reveal()}});
  return intent::answered{};
}

oauth::page failed_page(const failure& problem) {
  return oauth::notice_page(400, "The sign-in has failed", problem.message);
}

intent::any go_to_provider(const http::head& request, gate& node) {
  const secret verifier{to_base64url(random_bytes(32))};
  const auto cookie = node_cookie{request, "verifier"}.setting(
      verifier.reveal(), limits::login_time, node.public_url.starts_with("https:"));
  return intent::errand{[&node, verifier, cookie](const intent::go_on& done) {
    node.provider.value().begin(verifier, [cookie, done](const outcome<std::string>& url) {
      done(url ? oauth::page{.status = 303, .location = *url, .cookie = cookie}
               : failed_page(url.error()));
    });
  }};
}

oauth::page admit_from_provider(gate& node, const secret& token, const secret& verifier) {
  auto proved = node.tokens.verify("Bearer " + token.reveal());
  if (const auto problem = sign_in_fault(proved)) {
    record_sign_in(node, proved, problem);
    return failed_page(*problem);
  }
  // Access tokens often last five minutes, and the node keeps nothing to renew one with.
  proved.expires = std::chrono::ceil<seconds>(wall_now() + limits::provider_sign_in_time);
  return {.status = 303, .location = make_sign_in_link(node, proved, verifier.reveal())};
}

intent::any come_from_provider(const http::head& request, std::string_view query, gate& node) {
  return intent::errand{
      [&node, answer = http::read_form(query),
       verifier = secret{node_cookie{request, "verifier"}.value()}](const intent::go_on& done) {
        node.provider.value().finish(
            answer, verifier, [&node, done, verifier](const outcome<secret>& token) {
              if (!token)
                return done(failed_page(token.error()));
              const auto admit = [&node, done, verifier, token = *token] {
                done(admit_from_provider(node, token, verifier));
              };
              if (node.tokens.verify("Bearer " + token->reveal()).refusal.lacks_key)
                node.keys->refresh(admit);
              else
                admit();
            });
      }};
}

} // namespace

bool is_page_path(std::string_view path) {
  return path == sign_in_path || path == provider_path || path == sign_in_callback ||
         dashboard::find_file(path) != nullptr;
}

intent::any read_page_request(const http::head& request, const std::string& body, gate& node,
                              response& reply) {
  const std::string_view target = request.target;
  const auto path = target.substr(0, target.find('?'));
  if (request.method == "POST" && path == sign_in_path)
    return sign_in(request, body, node, reply);
  if (request.method != "GET" && request.method != "HEAD")
    reply.send_problem({failure_code::not_found, "There is no such route; MCP is at /mcp"});
  else if (const auto* const wanted = dashboard::find_file(path))
    send_file(*wanted, request, reply);
  else if (path == sign_in_path)
    reply.send_json(
        200, boost::json::object{
                 {"provider", node.provider ? boost::json::value(node.tokens.provider().issuer)
                                            : boost::json::value()}});
  else if (!node.provider)
    reply.send_problem({failure_code::not_found, "The node was started without --oidc-client-id"});
  else if (path == provider_path)
    return go_to_provider(request, node);
  else
    return come_from_provider(request, target.substr(std::min(path.size() + 1, target.size())),
                              node);
  return intent::answered{};
}

std::string make_sign_in_link(gate& node, const proof& proved, std::string_view browser) {
  auto origin = node.public_url;
  // No browser can go to the address that means all addresses.
  for (const auto* any : {"//0.0.0.0:", "//[::]:"})
    boost::replace_first(origin, any, "//localhost:");
  return fmt::format("{}/#link={}", origin,
                     node.tokens.sign_ins().add_link(proved, browser).reveal());
}

} // namespace fleetgate
