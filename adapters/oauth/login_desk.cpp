#include "adapters/oauth/login_desk.hpp"

#include "adapters/links/http_verdict.hpp"
#include "adapters/oauth/token_client.hpp"
#include "adapters/server/authenticator.hpp"
#include "messages/actor.hpp"
#include "messages/encoding.hpp"
#include "messages/text.hpp"
#include "messages/user_secrets.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace fleetgate::oauth {
namespace {

bool takes_secrets(const account& user) {
  return !user_secrets::names_in(user.server->entry.how).empty();
}

bool asks_enough(const login_plan& plan, const account& user) {
  const auto& settings = std::get<remote_launch>(user.server->entry.how).oauth;
  return !user.asked ||
         std::ranges::includes(plan.wanted.scopes, scopes_to_ask(settings, plan.provider,
                                                                 *user.asked, user.held.grant));
}

std::string_view want_of(const account& user) {
  if (!user.held.secrets.empty())
    return "does not accept the secrets that are stored";
  return user.held.grant && user.asked && user.asked->lacks_scope
             ? "needs more permissions for this"
             : "needs a login";
}

} // namespace

bool takes_logins(const registration& server) {
  const auto* const remote = std::get_if<remote_launch>(&server.entry.how);
  return !user_secrets::names_in(server.entry.how).empty() ||
         (remote != nullptr && !has_own_authorization(*remote));
}

failure named(const account& user, failure problem) {
  problem.message = fmt::format("{} {}", user.server->entry.name, problem.message);
  return problem;
}

login_desk::login_desk(io_context& io, vault& accounts, audit_handle audit, std::string public_url,
                       std::string mark)
  : io_(io), accounts_(accounts), audit_(std::move(audit)), public_url_(std::move(public_url)),
    mark_(std::move(mark)), connections_(std::make_shared<http::client>(io)),
    renewer_(accounts, connections_,
             [this](const account_ptr& user) {
               planner_.forget_client(user->key.server);
               record(user->key, "", "logout", "ended-by-provider");
               tell(supervisor_, login_changed{user->key, login_change::ended});
             }),
    planner_(accounts, connections_, public_url_) {
  accounts.on_change_elsewhere([this](const account_ptr& user, const credentials& before) {
    follow_change_elsewhere(user, before);
  });
}

// -- For links to servers -------------------------------------------------------------------------

void login_desk::prepare(const account_ptr& user, result_handler done) {
  renewer_.renew(user, user->bearer,
                 [user, done = std::move(done)](std::optional<failure> problem) {
                   const auto& grant = user->held.grant;
                   // If a login is needed, the server's refusal will say for what.
                   const bool may_try =
                       !problem || needs_login(*problem) || (grant && wall_now() < grant->expires);
                   done(may_try ? std::nullopt : std::move(problem));
                 });
}

void login_desk::on_refusal(const account_ptr& user, const server_refusal& refused,
                            const result_handler& done) {
  const auto or_ask_user = [this, user, done](std::optional<failure> problem) {
    if (problem && needs_login(*problem))
      offer_link(user, done);
    else
      done(std::move(problem));
  };
  const auto chosen = remedy_for(refused, *user);
  if (chosen == remedy::resend)
    return done(std::nullopt);
  if (chosen == remedy::none)
    return done(failure_for_status(refused.status));
  if (chosen == remedy::none_left)
    return done(failure{
        failure_code::authorization_denied,
        fmt::format(
            R"(does not allow this, though the login asked for "{}")",
            printable(fmt::to_string(fmt::join(user->held.grant.value().scopes, " ")), 200))});
  user->asked = refused.asked;
  if (chosen == remedy::renew)
    return renewer_.renew(user, refused.token, or_ask_user);
  const auto problem =
      is_machine(*user->server) ? unusable("it refuses its provider's tokens") : login_needed();
  if (chosen == remedy::stop_renewing)
    user->renewal_setback = account::setback::by(problem);
  or_ask_user(problem);
}

// -- Links for users ------------------------------------------------------------------------------

void login_desk::offer_link(const account_ptr& user, std::function<void(failure)> done) {
  if (!takes_logins(*user->server) || is_machine(*user->server))
    return done({failure_code::invalid_input, "has its own credentials, and takes no login"});
  if (public_url_.empty() && !user->key.scope.empty())
    return done({failure_code::authorization_required,
                 "needs a login, but no browser can reach the node; free its port, or give it a "
                 "--public-url"});
  if (takes_secrets(*user))
    return done(user->key.scope.empty() ? login_needed() : make_link(user, std::nullopt));
  accounts_.in_turn(user, [this, user, done = std::move(done)](turn mine) {
    const auto* const offered = fresh_link(user->key);
    if (offered != nullptr && offered->plan && asks_enough(*offered->plan, *user))
      return done(failure_with(*offered));
    if (user->link_setback.holds())
      return done(user->link_setback.problem);
    planner_.plan(user, [this, user, done, mine = std::move(mine)](outcome<login_plan> plan) {
      if (!plan)
        user->link_setback = account::setback::by(plan.error());
      done(plan ? make_link(user, std::move(*plan)) : plan.error());
    });
  });
}

/// One that leaves its user time enough.
login_desk::link* login_desk::fresh_link(const listing_key& login) {
  const auto open = open_.find(login);
  const auto found = open != open_.end() ? links_.find(open->second.link) : links_.end();
  return found != links_.end() && wall_now() < found->second.made + (limits::login_time / 2) &&
                 found->second.attempts < limits::login_attempts && !found->second.user->is_void
             ? &found->second
             : nullptr;
}

failure login_desk::make_link(const account_ptr& user, std::optional<login_plan> plan) {
  auto* offered = fresh_link(user->key);
  if (offered == nullptr) {
    if (open_[user->key].digests.size() > limits::login_attempts)
      forget_all(user->key);
    // It has the form of a token, by which traces and secret scanners know it.
    const auto id = authenticator::mint_token(mark_);
    const auto digest = open_[user->key].link = sha256(id.reveal());
    offered = &(links_[digest] = {id, user, {}, wall_now()});
    remember(user, digest);
  }
  offered->plan = std::move(plan);
  return failure_with(*offered);
}

failure login_desk::failure_with(const link& offered) const {
  const auto url = fmt::format("{}{}{}", public_url_, link_path, offered.id.reveal());
  return {failure_code::authorization_required,
          fmt::format("{}; have the user open {} and then try again", want_of(*offered.user), url),
          true, false, url};
}

void login_desk::remember(const account_ptr& user, const std::string& digest) {
  open_[user->key].user = user;
  open_[user->key].digests.insert(digest);
  after(io_, limits::login_time, [this, login = user->key, digest] {
    const auto open = open_.find(login);
    if (open == open_.end() || !open->second.digests.contains(digest))
      return;
    forget(login, digest);
    if (open->second.digests.empty())
      abandon(login, {failure_code::authorization_required, "The link has expired"});
  });
}

void login_desk::forget(const listing_key& login, const std::string& digest) {
  links_.erase(digest);
  attempts_.erase(digest);
  open_[login].digests.erase(digest);
}

void login_desk::forget_all(const listing_key& login) {
  for (const auto& digest : std::set{open_[login].digests})
    forget(login, digest);
}

/// Those who wait for this login stop waiting. Its links can still be opened.
void login_desk::abandon(const listing_key& login, const failure& problem) {
  tell(supervisor_, login_changed{login, login_change::abandoned});
  auto& open = open_[login];
  const auto watchers = std::exchange(open.watchers, {});
  if (open.digests.empty() && open.unsettled.empty())
    open_.erase(login);
  for (const auto& watcher : watchers)
    watcher(problem);
}

} // namespace fleetgate::oauth
