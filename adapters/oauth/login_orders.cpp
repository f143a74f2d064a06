#include "adapters/oauth/login_desk.hpp"
#include "adapters/oauth/token_client.hpp"
#include "adapters/system/random.hpp"
#include "messages/actor.hpp"
#include "messages/child_messages.hpp"
#include "messages/encoding.hpp"
#include "messages/text.hpp"
#include "messages/user_secrets.hpp"

#include <boost/algorithm/string/trim.hpp>
#include <fmt/format.h>

namespace fleetgate::oauth {
namespace {

class vault_actor : public actor<vault_actor, vault_handle> {
public:
  vault_actor(birth origin, login_desk& desk) : actor(origin), desk_(desk) {}

  void on(const catalog_changed& changed) { desk_.on(changed); }
  void on(const need_login& request) { desk_.on(request); }
  void on(const login_order& request) { desk_.on(request); }
  void on(const login_settled& settled) { desk_.on(settled); }

  void on(const restore_logins& order) { desk_.on(order); }

  static void turn_down(const restore_logins& order, const failure& problem) {
    tell(order.confirmation.to, control_reply{problem});
  }

  static void turn_down(const need_login& request, const failure& problem) {
    tell(request.session, call_failed{request.exchange, problem});
  }

  static void turn_down(const login_order& request, const failure& problem) {
    tell(request.from, control_reply{problem});
  }

private:
  login_desk& desk_;
};

login_summary summary_of(const account& user) {
  login_summary summary{user.key.server, user.key.scope};
  if (const auto& grant = user.held.grant) {
    summary.issuer = grant->client.issuer;
    summary.scopes = {grant->scopes.begin(), grant->scopes.end()};
  }
  for (const auto& [name, value] : user.held.secrets)
    summary.secrets.push_back(name);
  return summary;
}

failure removed() {
  return {failure_code::not_found, "The server has just been removed or changed"};
}

failure not_logged_in(const account& user) {
  return named(user,
               {failure_code::not_found, "has no login of " + printable(user.key.scope, 300)});
}

/// What the user has stored, with `given` in its place.
outcome<secret_map> merged_secrets(const account& user, const secret_map& given) {
  const auto invalid = [&](std::string cause) {
    return named(user, {failure_code::invalid_input, std::move(cause)});
  };
  auto entry = user.server->entry;
  const auto names = user_secrets::names_in(entry.how);
  if (names.empty())
    return invalid("takes no secrets of its users");
  // The name is not repeated, as it may be a value that was typed in its place.
  for (const auto& [name, value] : given)
    if (!names.contains(name))
      return invalid(
          fmt::format("takes only these secrets of its users: {}", fmt::join(names, " ")));
  secret_map merged;
  for (const auto& name : names) {
    const auto& source = given.contains(name) ? given : user.held.secrets;
    const auto value = source.contains(name) ? boost::trim_copy(source.at(name).reveal()) : "";
    if (value.empty() || value.size() > limits::credential_bytes)
      return invalid(fmt::format("needs 1 to {} bytes for {}", limits::credential_bytes, name));
    merged.emplace(name, value);
  }
  entry.how = user_secrets::fill(std::move(entry.how), merged);
  if (const auto problem = check_entry(entry))
    return invalid("cannot take this secret, as " + problem->message);
  return merged;
}

} // namespace

vault_handle spawn_vault(loop& home, login_desk& desk) {
  return spawn<vault_actor>(home, desk);
}

void login_desk::on(const catalog_changed& changed) {
  supervisor_ = changed.supervisor;
  accounts_.follow(changed.catalog);
  logins_held held;
  for (const auto& user : accounts_.logins())
    held.logins.push_back(user->key);
  tell(supervisor_, std::move(held));
  std::vector<listing_key> gone;
  for (const auto& [login, open] : open_)
    if (open.user->is_void)
      gone.push_back(login);
  for (const auto& login : gone) {
    forget_all(login);
    abandon(login, removed());
    on(login_settled{login, removed()});
  }
}

void login_desk::on(const need_login& request) {
  const auto answer = [request](failure problem) {
    tell(request.session, call_failed{request.exchange, std::move(problem)});
  };
  if (const auto user = accounts_.account_of(request.login))
    offer_link(user, [user, answer](failure problem) { answer(named(*user, std::move(problem))); });
  else
    answer(removed());
}

void login_desk::on(const login_order& request) {
  const auto& [action, server, principal, secrets] = request.order;
  const auto reply = [from = request.from](outcome<login_report> ended) {
    tell(from, ended ? control_reply{std::move(*ended)} : control_reply{ended.error()});
  };
  if (action == login_action::list) {
    login_report report;
    for (const auto& user : accounts_.logins())
      if (principal.empty() || user->key.scope == principal)
        report.logins.push_back(summary_of(*user));
    return reply(std::move(report));
  }
  const auto user = accounts_.account_of({server.name, principal});
  if (!user)
    return reply(removed());
  if (action == login_action::store)
    return store_secrets(user, secrets, reply);
  if (action == login_action::end)
    return log_out(user, request.caller, reply);
  if (action == login_action::begin)
    return offer_link(user, [user, reply](const failure& offered) {
      if (offered.login_url.empty())
        reply(named(*user, offered));
      else
        reply(login_report{.url = offered.login_url});
    });
  const auto open = open_.find(user->key);
  if (open != open_.end() && open->second.watchers.size() >= limits::login_attempts)
    reply(failure{failure_code::rate_limited, "Too many requests wait for this login"});
  else if (open != open_.end())
    open->second.watchers.emplace_back(reply);
  else if (user->held.empty())
    reply(not_logged_in(*user));
  else
    reply(login_report{{summary_of(*user)}});
}

void login_desk::store_secrets(const account_ptr& user, const secret_map& given,
                               report_handler done) {
  if (auto merged = merged_secrets(*user, given))
    change(user, {.secrets = std::move(*merged)}, login_change::made, user->key.scope,
           std::move(done));
  else
    done(merged.error());
}

void login_desk::log_out(const account_ptr& user, const std::string& caller, report_handler done) {
  if (user->key.scope.empty() || user->held.empty())
    return done(not_logged_in(*user));
  const auto grant = user->unsaved ? user->unsaved : user->held.grant;
  change(user, {}, login_change::ended, caller,
         [this, user, grant, done = std::move(done)](const outcome<login_report>& ended) {
           // Not after a new login, since many providers would end that one too.
           if (ended && grant && user->held.empty())
             revoke({connections_, user->server}, *grant, [done, ended] { done(ended); });
           else
             done(ended);
         });
}

void login_desk::change(const account_ptr& user, credentials next, login_change kind,
                        const std::string& caller, report_handler done) {
  next.nonce = kind == login_change::widened ? user->held.nonce : to_hex(random_bytes(8));
  accounts_.in_turn(user, [=, this, next = std::move(next), done = std::move(done)](turn mine) {
    accounts_.keep(user, next, [=, this, mine = std::move(mine)](std::optional<failure> problem) {
      if (problem)
        return done(named(*user, std::move(*problem)));
      record(user->key, caller, kind == login_change::ended ? "logout" : "login", "ok");
      announce(user, kind, done);
    });
  });
}

/// Calls `done` once the catalog shows the change.
void login_desk::announce(const account_ptr& user, login_change kind, report_handler done) {
  user->asked.reset();
  forget_all(user->key);
  open_[user->key].user = user;
  open_[user->key].unsettled.push_back(std::move(done));
  tell(supervisor_, login_changed{user->key, kind});
}

void login_desk::on(const login_settled& settled) {
  const auto open = open_.find(settled.login);
  if (open == open_.end())
    return;
  const auto user = accounts_.account_of(settled.login);
  const bool is_logged_in = user && !user->held.empty();
  const auto unsettled = std::exchange(open->second.unsettled, {});
  // A link may have been given out since the change.
  decltype(open_login::watchers) watchers;
  if (open->second.digests.empty() || (is_logged_in && !unsettled.empty()))
    watchers.swap(open->second.watchers);
  if (open->second.digests.empty())
    open_.erase(open);
  login_report report{.problem = settled.problem};
  if (is_logged_in)
    report.logins.push_back(summary_of(*user));
  for (const auto& done : unsettled)
    done(report);
  for (const auto& done : watchers)
    done(is_logged_in ? outcome<login_report>{report}
                      : failure{failure_code::authorization_required, "The login was called off"});
}

/// A login that the node holds stays, as the backup's refresh token has probably been used.
void login_desk::on(const restore_logins& order) {
  const std::shared_ptr<confirm_change> confirmation{
      new confirm_change{order.confirmation},
      [audit = audit_](confirm_change* when_all_have_settled) {
        tell(audit, std::move(*std::unique_ptr<confirm_change>{when_all_have_settled}));
      }};
  for (const auto& [login, record] : order.logins) {
    const auto user = accounts_.account_of(login);
    const auto saved = decode_credentials(record);
    if (!user || user->is_void || user->held.binding != saved.binding)
      continue;
    accounts_.in_turn(user, [=, this](turn mine) {
      if (!user->held.empty())
        return;
      accounts_.keep(user, saved,
                     [=, this, mine = std::move(mine)](std::optional<failure> problem) {
                       if (problem)
                         confirmation->reply.report = named(*user, std::move(*problem));
                       else if (!user->key.scope.empty())
                         announce(user, login_change::made, [confirmation](const auto&) {});
                     });
    });
  }
}

void login_desk::follow_change_elsewhere(const account_ptr& user, const credentials& before) {
  const auto& held = user->held;
  const auto scopes_of = [](const credentials& one) {
    return one.grant ? one.grant->scopes : std::set<std::string>{};
  };
  const bool is_same_login = held.nonce == before.nonce && held.empty() == before.empty();
  if (user->key.scope.empty() || (is_same_login && scopes_of(held) == scopes_of(before)))
    return;
  user->asked.reset();
  if (open_.contains(user->key))
    forget_all(user->key);
  const auto kind = is_same_login ? login_change::widened : login_change::made;
  tell(supervisor_, login_changed{user->key, held.empty() ? login_change::ended : kind, true});
}

void login_desk::record(const listing_key& login, const std::string& caller, std::string action,
                        std::string outcome) const {
  const auto kind = action == "login" ? audit_kind::login : audit_kind::change;
  tell(audit_, confirm_change{{{kind, caller, std::move(action), login.scope, login.server,
                                std::move(outcome)}}});
}

} // namespace fleetgate::oauth
