#include "adapters/identity/provider_login.hpp"

#include "adapters/oauth/token_client.hpp"
#include "messages/encoding.hpp"
#include "messages/own_json.hpp"
#include "messages/text.hpp"

#include <fmt/format.h>

namespace fleetgate {
namespace {

std::string state_for(const secret& verifier) {
  return sha256("state " + verifier.reveal());
}

failure not_signed_in(std::string cause) {
  return {failure_code::authorization_denied, std::move(cause)};
}

} // namespace

/// RFC 8707 takes only a URI. Other audiences come of the scopes, or of the client's set-up.
std::string provider_login::resource() const {
  const auto& audience = source_->provider().audiences.front();
  return audience.starts_with("http") ? audience : "";
}

void provider_login::begin(const secret& verifier,
                           const std::function<void(outcome<std::string>)>& done) const {
  source_->with_metadata([this, verifier, done] {
    const auto endpoint = source_->endpoint("authorization_endpoint");
    if (!endpoint)
      return done(endpoint.error());
    const auto& provider = source_->provider();
    oauth_grant wanted{.client = {.id = provider.client_id},
                       .resource = resource(),
                       .scopes = {provider.scopes.begin(), provider.scopes.end()}};
    wanted.scopes.insert("openid");
    done(oauth::authorization_url({.authorization_endpoint = endpoint->url}, wanted, callback_,
                                  state_for(verifier), verifier));
  });
}

outcome<http::fetch_order> provider_login::token_request(http::form answer,
                                                         const secret& verifier) const {
  const auto& provider = source_->provider();
  if (verifier.reveal().empty() || answer["state"] != state_for(verifier))
    return not_signed_in("It was begun in another browser, or too long ago.");
  if (answer.contains("iss") && answer["iss"] != provider.issuer)
    return not_signed_in("The answer is not from the provider that was asked.");
  if (answer["code"].empty())
    return not_signed_in("The provider answered: " +
                         printable(answer["error"] + " " + answer["error_description"], 300));
  auto order = source_->endpoint("token_endpoint");
  if (!order)
    return order;
  const auto& password = client_secret_.reveal();
  order->content_type = "application/x-www-form-urlencoded";
  order->body =
      secret{http::write_form({{"grant_type", "authorization_code"},
                               {"code", answer["code"]},
                               {"redirect_uri", callback_},
                               {"code_verifier", verifier.reveal()},
                               {"resource", resource()},
                               {"client_id", password.empty() ? provider.client_id : ""}})};
  if (!password.empty())
    order->authorization = secret{"Basic " + to_base64(http::encode_field(provider.client_id) +
                                                       ":" + http::encode_field(password))};
  return order;
}

void provider_login::finish(http::form answer, const secret& verifier,
                            const std::function<void(outcome<secret>)>& done) const {
  source_->with_metadata([this, answer = std::move(answer), verifier, done] {
    auto order = token_request(answer, verifier);
    if (!order)
      return done(order.error());
    http::fetch(source_->connections(), std::move(*order),
                [done](const outcome<http::fetched>& tokens) {
                  if (!tokens)
                    return done(tokens.error());
                  if (auto token = string_member(tokens->body, "access_token"); !token.empty())
                    return done(secret{std::move(token)});
                  done(not_signed_in(
                      fmt::format("The provider gave no token, but HTTP {} {}", tokens->status,
                                  printable(string_member(tokens->body, "error"), 100))));
                });
  });
}

} // namespace fleetgate
