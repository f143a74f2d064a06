#include "adapters/oauth/token_renewer.hpp"

#include "adapters/oauth/token_client.hpp"

namespace fleetgate::oauth {

void token_renewer::renew(const account_ptr& holder, bearer_ptr old, result_handler done) {
  accounts_.in_turn(
      holder, [this, holder, old = std::move(old), done = std::move(done)](turn mine) {
        if (holder->bearer && holder->bearer != old)
          return done(std::nullopt);
        if (holder->renewal_setback.holds())
          return done(holder->renewal_setback.problem);
        accounts_.reserve(holder, [=, this, mine = std::move(mine)](const outcome<turn>& alone) {
          const auto finish = [holder, done, mine, alone](std::optional<failure> problem) {
            if (problem)
              holder->renewal_setback = account::setback::by(*problem);
            done(std::move(problem));
          };
          if (!alone)
            finish(alone.error());
          else if (holder->bearer && holder->bearer != old)
            finish(std::nullopt);
          else if (holder->unsaved)
            save(holder, *holder->unsaved, finish);
          else if (is_machine(*holder->server))
            ask_as_machine(holder, finish);
          else
            refresh(holder, finish);
        });
      });
}

void token_renewer::refresh(const account_ptr& holder, const result_handler& done) {
  const auto& grant = holder->held.grant;
  if (!grant)
    return done(login_needed());
  // A server may refuse a good token while it cannot reach its provider, so only time ends this
  // one.
  if (grant->refresh_token.reveal().empty())
    return grant->expires <= wall_now() ? end(holder, done) : done(login_needed());
  request_tokens(
      {connections_, holder->server}, *grant,
      {{"grant_type", "refresh_token"}, {"refresh_token", grant->refresh_token.reveal()}},
      [this, holder, done, old = holder->bearer](outcome<oauth_grant> renewed) {
        // Its user has logged in or out on another node meanwhile.
        if (holder->bearer != old && !holder->is_void)
          done(holder->bearer ? std::nullopt : std::optional{login_needed()});
        else if (renewed)
          save(holder, std::move(*renewed), done);
        else if (renewed.error().code == failure_code::authorization_required)
          end(holder, done);
        else if (renewed.error().code == failure_code::authorization_denied)
          done(login_needed());
        else
          done(renewed.error());
      });
}

void token_renewer::ask_as_machine(const account_ptr& holder, const result_handler& done) {
  const provider_line line{connections_, holder->server};
  const auto asked = holder->asked.value_or(challenge{});
  discover(line, asked, [this, holder, line, asked, done](const outcome<authority>& provider) {
    if (!provider)
      return done(provider.error().code == failure_code::not_found
                      ? unusable(R"(it names no provider; give one as "oauth.issuer")")
                      : provider.error());
    if (auto problem = accounts_.check_issuer(holder->server, provider->issuer))
      return done(std::move(problem));
    const auto& settings = line.entry().oauth;
    request_tokens(line,
                   {known_client(*provider, settings.client_id, true), provider->resource,
                    scopes_to_ask(settings, *provider, asked, holder->held.grant)},
                   {{"grant_type", "client_credentials"}},
                   [this, holder, done](outcome<oauth_grant> granted) {
                     if (granted)
                       save(holder, std::move(*granted), done);
                     else
                       done(granted.error());
                   });
  });
}

void token_renewer::save(const account_ptr& holder, oauth_grant grant, result_handler done) {
  auto next = holder->held;
  next.grant = holder->unsaved = std::move(grant);
  accounts_.keep(holder, std::move(next), std::move(done));
}

void token_renewer::end(const account_ptr& holder, result_handler done) {
  accounts_.keep(holder, {},
                 [this, holder, done = std::move(done)](std::optional<failure> problem) {
                   if (!problem)
                     on_ended_(holder);
                   done(std::move(problem).value_or(login_needed()));
                 });
}

} // namespace fleetgate::oauth
