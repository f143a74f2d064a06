#include "adapters/oauth/login_planner.hpp"

#include "adapters/oauth/token_client.hpp"
#include "adapters/oauth/token_renewer.hpp"

#include <fmt/format.h>

namespace fleetgate::oauth {
namespace {

std::optional<failure> obstacle_to(const account& user, const outcome<authority>& provider) {
  if (!provider && provider.error().code == failure_code::not_found)
    return failure{failure_code::authorization_required,
                   R"(offers no OAuth login; if it answers HTTP 401, check its "headers")"};
  if (!provider)
    return provider.error();
  if (user.server->entry.settings.isolation == isolation_mode::shared)
    return unusable(R"(it is "shared", and a login is one user's; change its "isolation")");
  if (!provider->has_pkce)
    return unusable("its provider does not declare PKCE with S256");
  const auto& entry = std::get<remote_launch>(user.server->entry.how);
  for (const auto* const address : {&provider->authorization_endpoint, &provider->token_endpoint})
    if (const auto way = way_to(entry, *address); !way)
      return way.error();
  return user.key.scope.empty() ? std::optional{login_needed()} : std::nullopt;
}

} // namespace

void login_planner::plan(const account_ptr& user, handler done) {
  const provider_line line{connections_, user->server};
  if (!user->asked)
    return line.knock([this, user, done = std::move(done)](const outcome<http::fetched>& answer) {
      if (!answer)
        return done(failure{failure_code::child_unavailable,
                            "could not be reached at " + answer.error().message, true});
      user->asked = read_challenge(answer->challenges);
      plan(user, done);
    });
  const auto asked = *user->asked;
  discover(line, asked, [=, this](const outcome<authority>& provider) {
    if (auto problem = obstacle_to(*user, provider)) {
      user->asked.reset();
      return done(std::move(*problem));
    }
    auto scopes = scopes_to_ask(line.entry().oauth, *provider, asked, user->held.grant);
    choose_client(user, {*provider, {{}, provider->resource, std::move(scopes)}}, done);
  });
}

void login_planner::choose_client(const account_ptr& user, login_plan draft, handler done) {
  const provider_line line{connections_, user->server};
  const auto& settings = line.entry().oauth;
  const auto& provider = draft.provider;
  const auto callback = public_url_ + std::string{callback_path};
  const auto& known = registered_[user->key.server];
  if (!settings.client_id.empty()) {
    if (auto problem = accounts_.check_issuer(user->server, provider.issuer))
      return done(std::move(*problem));
    draft.wanted.client =
        known_client(provider, settings.client_id, settings.client_secret.has_value());
  } else if (provider.takes_client_documents && public_url_.starts_with("https:") &&
             !settings.registers) {
    draft.wanted.client = known_client(provider, public_url_ + std::string{document_path}, false);
  } else if (known.client.issuer == provider.issuer && known.scopes == draft.wanted.scopes &&
             wall_now() < known.until) {
    draft.wanted.client = known.client;
  } else if (provider.registration_endpoint.empty()) {
    return done(unusable(fmt::format(
        R"(its provider registers no clients; make one there with the callback {}, and give the )"
        R"(entry "oauth" with its "client_id" and "client_secret")",
        callback)));
  }
  if (!draft.wanted.client.id.empty())
    return done(std::move(draft));
  register_client(
      line, provider, callback, draft.wanted.scopes,
      [this, user, draft, done = std::move(done)](outcome<oauth_client> client) mutable {
        if (!client)
          return done(client.error());
        registered_[user->key.server] = {*client, draft.wanted.scopes,
                                         wall_now() + limits::registered_client_time};
        draft.wanted.client = std::move(*client);
        done(std::move(draft));
      });
}

} // namespace fleetgate::oauth
