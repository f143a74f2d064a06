#include "adapters/oauth/login_desk.hpp"

#include "adapters/links/http_verdict.hpp"
#include "adapters/server/authenticator.hpp"
#include "messages/actor.hpp"
#include "messages/encoding.hpp"
#include "messages/text.hpp"
#include "messages/user_secrets.hpp"

#include <boost/url/parse.hpp>
#include <boost/url/url_view.hpp>
#include <fmt/format.h>

#include <algorithm>

namespace fleetgate::oauth {
namespace {

bool takes_secrets(const account& user) {
  return !user_secrets::names_in(user.server->entry.how).empty();
}

bool is_machine(const account& user) {
  const auto* const remote = std::get_if<remote_launch>(&user.server->entry.how);
  return remote != nullptr && remote->oauth.is_machine;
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

login_desk::login_desk(io_context& io, vault& accounts, audit_handle audit, std::string public_url)
  : io_(io), accounts_(accounts), audit_(std::move(audit)), public_url_(std::move(public_url)),
    connections_(std::make_shared<http::client>(io)),
    renewer_(accounts, connections_,
             [this](const account_ptr& user) {
               planner_.forget_client(user->key.server);
               record(user->key, "", "logout", "ended-by-provider");
               tell(supervisor_, login_changed{user->key, login_change::ended});
             }),
    planner_(accounts, connections_, public_url_) {}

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
                            result_handler done) {
  const auto asked = read_challenge(refused.challenges);
  const auto& grant = user->held.grant;
  if (refused.status == 403 && (!asked.lacks_scope || takes_secrets(*user)))
    return done(failure_for_status(403));
  if (refused.token != user->bearer && user->bearer && !refused.is_repeated)
    return done(std::nullopt);
  if (asked.lacks_scope && grant && std::ranges::includes(grant->scopes, asked.scopes))
    return done(
        failure{failure_code::authorization_denied,
                fmt::format(R"(does not allow this, though the login asked for "{}")",
                            printable(fmt::to_string(fmt::join(grant->scopes, " ")), 200))});
  user->asked = asked;
  if (refused.is_repeated && !asked.lacks_scope)
    user->renewal_setback = account::setback::by(
        is_machine(*user) ? unusable("it refuses its provider's tokens") : login_needed());
  if (!is_machine(*user) && (!grant || asked.lacks_scope || refused.is_repeated))
    return offer_link(user, std::move(done));
  if (refused.is_repeated)
    return done(unusable("it refuses its provider's tokens"));
  renewer_.renew(user, refused.token,
                 [this, user, done = std::move(done)](std::optional<failure> problem) {
                   if (problem && needs_login(*problem))
                     offer_link(user, done);
                   else
                     done(std::move(problem));
                 });
}

// -- Links for users ------------------------------------------------------------------------------

void login_desk::offer_link(const account_ptr& user, std::function<void(failure)> done) {
  if (!takes_logins(*user->server) || is_machine(*user))
    return done({failure_code::invalid_input, "has its own credentials, and takes no login"});
  if (public_url_.empty() && !user->key.scope.empty())
    return done({failure_code::authorization_required,
                 "needs a login, but no browser can reach the node; free its port, or give it a "
                 "--public-url"});
  if (takes_secrets(*user))
    return done(user->key.scope.empty() ? login_needed() : make_link(user, std::nullopt));
  accounts_.in_turn(user, [this, user, done = std::move(done)](turn mine) {
    const auto* const offered = fresh_link(user->key);
    const auto& asked = user->asked;
    if (offered != nullptr && offered->plan &&
        (!asked || !asked->lacks_scope ||
         std::ranges::includes(offered->plan->wanted.scopes, asked->scopes)))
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
    // It has the form of a token, by which traces and secret scanners know it.
    const auto id = authenticator::mint_token();
    const auto digest = open_[user->key].link = sha256(id.reveal());
    offered = &(links_[digest] = {id, user, {}, wall_now()});
    remember(user, digest);
  }
  offered->plan = std::move(plan);
  return failure_with(*offered);
}

failure login_desk::failure_with(const link& offered) const {
  const auto url = fmt::format("{}{}{}", public_url_, link_path, offered.id.reveal());
  const auto& user = *offered.user;
  const bool wants_more = user.held.grant && user.asked && user.asked->lacks_scope;
  return {failure_code::authorization_required,
          fmt::format("needs {}; have the user open {} and then try again",
                      wants_more ? "more permissions for this" : "a login", url),
          true, false, url};
}

void login_desk::remember(const account_ptr& user, const std::string& digest) {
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
