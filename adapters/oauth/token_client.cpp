#include "adapters/oauth/token_client.hpp"

#include "adapters/http/mcp_headers.hpp"
#include "adapters/http/url.hpp"
#include "messages/encoding.hpp"
#include "messages/own_json.hpp"
#include "messages/text.hpp"

#include <boost/algorithm/hex.hpp>
#include <boost/json.hpp>
#include <boost/url/parse.hpp>
#include <boost/url/url_view.hpp>
#include <fmt/format.h>

#include <algorithm>

namespace fleetgate::oauth {
namespace {

namespace json = boost::json;

constexpr std::string_view offline_access = "offline_access";

std::string joined(const scope_set& scopes) {
  return fmt::to_string(fmt::join(scopes, " "));
}

/// Where a provider lists none, RFC 8414 says that it takes the first.
std::string password_method(const authority& provider) {
  const auto& methods = provider.auth_methods;
  return !methods.contains("client_secret_basic") && methods.contains("client_secret_post")
             ? "client_secret_post"
             : "client_secret_basic";
}

bool is_entrys(const oauth_client& client, const provider_line& line) {
  return client.id == line.entry().oauth.client_id;
}

http::fetch_order post_as(const oauth_client& client, const provider_line& line,
                          http::form fields) {
  const auto password = is_entrys(client, line)
                            ? line.entry().oauth.client_secret.value_or(secret{})
                            : client.password;
  http::fetch_order post{.content_type = "application/x-www-form-urlencoded"};
  if (client.auth_method == "client_secret_basic")
    post.authorization = secret{"Basic " + to_base64(http::encode_field(client.id) + ":" +
                                                     http::encode_field(password.reveal()))};
  else
    fields["client_id"] = client.id;
  if (client.auth_method == "client_secret_post")
    fields["client_secret"] = password.reveal();
  post.body = secret{http::write_form(fields)};
  return post;
}

/// Some providers write it as a string.
std::optional<seconds> lifetime_in(const json::value& answer) {
  constexpr double longest = 1e9;
  const auto* const given = answer.as_object().if_contains("expires_in");
  const auto number = given != nullptr && given->is_number()
                          ? given->to_number<double>()
                          : to_number<double>(string_member(answer, "expires_in")).value_or(0);
  return number >= 1 ? std::optional{seconds{static_cast<std::int64_t>(std::min(number, longest))}}
                     : std::nullopt;
}

/// The description is left out, as it may repeat a token. GitHub refuses under status 200.
failure refusal_in(const http::fetched& answer, bool is_entrys_client) {
  const auto error = string_member(answer.body, "error");
  if (error.empty() || answer.status >= 500 || answer.status == 429 || error == "server_error" ||
      error == "temporarily_unavailable")
    return {failure_code::child_unavailable,
            fmt::format("got no token from its provider, which answered HTTP {}", answer.status),
            true};
  const auto cause =
      fmt::format(R"(was refused a token by its provider, with "{}")", printable(error, 40));
  if (error == "invalid_client" && is_entrys_client)
    return {failure_code::child_unavailable,
            cause + R"(; check its "client_id" and "client_secret")"};
  const bool is_gone = error == "invalid_grant" || error == "invalid_client";
  return {is_gone ? failure_code::authorization_required : failure_code::authorization_denied,
          cause};
}

outcome<oauth_grant> with_tokens(oauth_grant grant, const json::value& answer, wall_time asked_at,
                                 bool is_machines) {
  const auto token = string_member(answer, "access_token");
  const auto type = string_member(answer, "token_type");
  const auto fits_header = [](char character) { return character > ' ' && character <= '~'; };
  if (token.size() > limits::credential_bytes || !std::ranges::all_of(token, fits_header) ||
      !(type.empty() || equals_ignoring_case(type, "bearer")))
    return unusable("its provider gives something other than a bearer token");
  grant.access_token = secret{token};
  if (auto next = string_member(answer, "refresh_token"); !next.empty())
    grant.refresh_token = secret{std::move(next)};
  grant.renew_at = grant.expires = wall_time::max();
  if (const auto lifetime = lifetime_in(answer)) {
    grant.renew_at = grant.expires = asked_at + *lifetime;
    if (is_machines || !grant.refresh_token.reveal().empty())
      grant.renew_at -= std::min<milliseconds>(milliseconds{*lifetime} / 10, limits::token_margin);
  }
  return grant;
}

} // namespace

json::object client_metadata(const std::string& callback) {
  const bool is_local = http::is_loopback(boost::urls::parse_uri(callback).value());
  return {{"client_name", "Fleetgate"},
          {"application_type", is_local ? "native" : "web"},
          {"redirect_uris", json::array{callback}},
          {"grant_types", json::array{"authorization_code", "refresh_token"}},
          {"response_types", json::array{"code"}},
          {"token_endpoint_auth_method", "none"}};
}

oauth_client known_client(const authority& provider, std::string id, bool has_password) {
  return {provider.issuer,
          provider.token_endpoint,
          provider.revocation_endpoint,
          std::move(id),
          {},
          has_password ? password_method(provider) : "none"};
}

void register_client(const provider_line& line, const authority& provider,
                     const std::string& callback, const scope_set& scopes,
                     std::function<void(outcome<oauth_client>)> done) {
  const auto& methods = provider.auth_methods;
  auto client = known_client(provider, {}, !methods.empty() && !methods.contains("none"));
  auto metadata = client_metadata(callback);
  metadata["token_endpoint_auth_method"] = client.auth_method;
  // Some providers grant only scopes that were registered, and some refuse any that they do not
  // list.
  if (!scopes.empty() &&
      (provider.scopes.empty() || std::ranges::includes(provider.scopes, scopes)))
    metadata["scope"] = joined(scopes);
  auto on_answer = [client, done = std::move(done)](const outcome<http::fetched>& answer) mutable {
    if (!answer)
      return done(answer.error());
    const auto said = [&](std::string_view name) { return string_member(answer->body, name); };
    client.id = said("client_id");
    if (answer->status / 100 != 2 || client.id.empty())
      return done(unusable(fmt::format(
          R"(its provider refused to register the node, with HTTP {} "{}"; register a client )"
          R"(there by hand, and name it in "oauth")",
          answer->status, printable(said("error") + " " + said("error_description"), 200))));
    client.password = secret{said("client_secret")};
    if (const auto method = said("token_endpoint_auth_method"); !method.empty())
      client.auth_method = method;
    else if (client.auth_method == "none" && !client.password.reveal().empty())
      client.auth_method = "client_secret_post";
    done(std::move(client));
  };
  line.request(provider.registration_endpoint, std::move(on_answer),
               {.content_type = http::json_type, .body = secret{json::serialize(metadata)}});
}

scope_set scopes_to_ask(const oauth_settings& settings, const authority& provider,
                        const challenge& asked, const std::optional<oauth_grant>& earlier) {
  scope_set scopes{settings.scopes.begin(), settings.scopes.end()};
  if (asked.lacks_scope || scopes.empty())
    scopes.insert(asked.scopes.begin(), asked.scopes.end());
  if (earlier && earlier->client.issuer == provider.issuer)
    scopes.insert(earlier->scopes.begin(), earlier->scopes.end());
  if (scopes.empty())
    scopes = provider.resource_scopes;
  // Alone, it would take the place of the provider's default scopes.
  if (!scopes.empty() && !settings.is_machine &&
      provider.scopes.contains(std::string{offline_access}))
    scopes.emplace(offline_access);
  return scopes;
}

std::string authorization_url(const authority& provider, const oauth_grant& wanted,
                              const std::string& callback, const std::string& state,
                              const secret& verifier) {
  const auto& endpoint = provider.authorization_endpoint;
  // Without that prompt, OpenID Connect has the provider ignore the scope.
  const bool is_offline = wanted.scopes.contains(std::string{offline_access});
  return endpoint + (endpoint.find('?') == std::string::npos ? "?" : "&") +
         http::write_form(
             {{"response_type", "code"},
              {"client_id", wanted.client.id},
              {"redirect_uri", callback},
              {"state", state},
              {"code_challenge", to_base64url(boost::algorithm::unhex(sha256(verifier.reveal())))},
              {"code_challenge_method", "S256"},
              {"resource", wanted.resource},
              {"scope", joined(wanted.scopes)},
              {"prompt", is_offline ? "consent" : ""}});
}

void request_tokens(const provider_line& line, oauth_grant grant, http::form fields,
                    std::function<void(outcome<oauth_grant>)> done) {
  const bool is_machines = line.entry().oauth.is_machine;
  fields["resource"] = grant.resource;
  if (is_machines)
    fields["scope"] = joined(grant.scopes);
  auto post = post_as(grant.client, line, std::move(fields));
  const auto endpoint = grant.client.token_endpoint;
  const bool is_own = is_entrys(grant.client, line);
  auto on_answer = [is_own, grant = std::move(grant), is_machines, asked_at = wall_now(),
                    done = std::move(done)](const outcome<http::fetched>& answer) {
    if (!answer)
      done(answer.error());
    else if (answer->status != 200 || string_member(answer->body, "access_token").empty())
      done(refusal_in(*answer, is_own));
    else
      done(with_tokens(grant, answer->body, asked_at, is_machines));
  };
  line.request(endpoint, std::move(on_answer), std::move(post));
}

void revoke(const provider_line& line, const oauth_grant& grant, std::function<void()> done) {
  // Revoking a refresh token takes its access tokens with it.
  const auto& token =
      grant.refresh_token.reveal().empty() ? grant.access_token : grant.refresh_token;
  line.request(
      grant.client.revocation_endpoint, [done = std::move(done)](const auto&) { done(); },
      post_as(grant.client, line, {{"token", token.reveal()}}));
}

} // namespace fleetgate::oauth
