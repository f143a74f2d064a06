#include "adapters/oauth/vault.hpp"

#include "adapters/oauth/provider_line.hpp"
#include "messages/encoding.hpp"
#include "messages/text.hpp"

#include <fmt/format.h>

namespace fleetgate::oauth {
namespace {

/// Only an admin can change a command, so a local server stays the same while it keeps its name.
std::string binding_of(const registration& server) {
  const auto* const remote = std::get_if<remote_launch>(&server.entry.how);
  if (remote == nullptr)
    return "local";
  const auto& oauth = remote->oauth;
  return sha256(
      fmt::format("{}\n{}\n{}\n{}", remote->url.reveal(), oauth.client_id, oauth.issuer,
                  oauth.is_machine ? fmt::format("machine {}", fmt::join(oauth.scopes, " ")) : ""));
}

void hold(account& changed, credentials next) {
  changed.bearer = next.grant ? std::make_shared<const secret>(next.grant->access_token) : nullptr;
  changed.held = std::move(next);
  changed.unsaved.reset();
  changed.renewal_setback = changed.link_setback = {};
}

std::string token_digest(const snapshot& catalog, const std::string& principal) {
  const auto found = catalog.tokens.find(principal);
  return found != catalog.tokens.end() ? found->second.digest : "";
}

failure has_gone() {
  return {failure_code::child_unavailable, "has just been removed or changed", true};
}

} // namespace

bool is_machine(const registration& server) {
  const auto* const remote = std::get_if<remote_launch>(&server.entry.how);
  return remote != nullptr && remote->oauth.is_machine;
}

vault::vault(io_context& io, std::unique_ptr<credential_keeper> keeper)
  : io_(io), keeper_(std::move(keeper)) {
  keeper_->follow(
      [this](const listing_key& login, credentials stored) { adopt(login, std::move(stored)); });
}

void vault::follow(snapshot_ptr catalog) {
  const auto before = std::exchange(catalog_, std::move(catalog));
  std::erase_if(accounts_, [&](const auto& entry) {
    const auto& [login, known] = entry;
    const auto server = catalog_->servers.find(login.server);
    const bool is_same_user =
        token_digest(*before, login.scope) == token_digest(*catalog_, login.scope);
    if (is_same_user && server != catalog_->servers.end() &&
        (server->second == known->server || is_served(login, known->held.binding))) {
      known->server = server->second;
      return false;
    }
    // One that has a turn may be about to hold something.
    if ((!known->held.empty() || !known->line.empty()) && !strays_.contains(login))
      changes_[login] = {};
    hold(*known, {});
    return known->is_void = true;
  });
  // At the start, there is nobody to tell.
  const auto listener = before ? nullptr : std::exchange(on_change_elsewhere_, nullptr);
  for (auto& [login, stored] : std::exchange(strays_, {}))
    adopt(login, std::move(stored));
  if (listener)
    on_change_elsewhere_ = listener;
  if (!keeper_->is_shared())
    for (const auto& [login, stored] : std::exchange(strays_, {}))
      changes_[login] = {};
  write_changes();
}

void vault::adopt(const listing_key& login, credentials stored) {
  strays_.erase(login);
  if (!stored.empty() && !(catalog_ && is_served(login, stored.binding))) {
    strays_.emplace(login, std::move(stored));
    return;
  }
  auto& known = accounts_[login];
  if (!known && stored.empty()) {
    accounts_.erase(login);
    return;
  }
  if (!known)
    known = std::make_shared<account>(account{login, catalog_->servers.at(login.server)});
  const auto before = known->held;
  if (stored.empty())
    stored.binding = before.binding;
  if (encode_credentials(stored) == encode_credentials(before))
    return;
  hold(*known, std::move(stored));
  if (on_change_elsewhere_)
    on_change_elsewhere_(known, before);
}

std::string vault::binding_for(const registration& server, const std::string& principal) const {
  return binding_of(server) + token_digest(*catalog_, principal);
}

bool vault::is_served(const listing_key& login, const std::string& binding) const {
  const auto& principal = login.scope;
  const bool has_token =
      is_plain_name(principal) && principal != owner_principal && principal != anonymous_principal;
  const auto server = catalog_->servers.find(login.server);
  return server != catalog_->servers.end() && binding_for(*server->second, principal) == binding &&
         (principal.empty() ||
          server->second->entry.settings.isolation != isolation_mode::shared) &&
         (!has_token || catalog_->tokens.contains(principal));
}

account_ptr vault::account_of(const registration_ptr& server, const std::string& principal) {
  const listing_key login{server->id, is_machine(*server) ? "" : principal};
  auto made = std::make_shared<account>(
      account{login, server, {catalog_ ? binding_for(*server, login.scope) : ""}});
  made->is_void = !catalog_ || !is_served(login, made->held.binding);
  if (made->is_void)
    return made;
  if (accounts_.size() >= next_sweep_) {
    std::erase_if(accounts_, [](const auto& entry) {
      return entry.second.use_count() == 1 && entry.second->held.empty();
    });
    next_sweep_ = (2 * accounts_.size()) + 1;
  }
  return accounts_.emplace(login, std::move(made)).first->second;
}

account_ptr vault::account_of(const listing_key& login) {
  const auto server = catalog_->servers.find(login.server);
  return server != catalog_->servers.end() ? account_of(server->second, login.scope) : nullptr;
}

std::vector<account_ptr> vault::logins() const {
  std::vector<account_ptr> held;
  for (const auto& [login, known] : accounts_)
    if (!login.scope.empty() && !known->held.empty())
      held.push_back(known);
  return held;
}

void vault::in_turn(const account_ptr& changed, std::function<void(turn)> work) {
  ++turns_;
  changed->line.push_back(std::move(work));
  if (changed->line.size() == 1)
    begin_turn(changed);
}

void vault::begin_turn(const account_ptr& changed) {
  const auto pass_on = [this, changed] {
    --turns_;
    changed->line.pop_front();
    if (!changed->line.empty())
      begin_turn(changed);
  };
  std::exchange(changed->line.front(),
                nullptr)(turn{nullptr, [&io = io_, pass_on](void*) { after(io, {}, pass_on); }});
}

void vault::keep(const account_ptr& changed, credentials next, result_handler done) {
  if (changed->is_void)
    return done(has_gone());
  next.binding = changed->held.binding;
  changes_[changed->key] = next;
  waiting_.emplace_back(
      [changed, next = std::move(next), done = std::move(done)](std::optional<failure> problem) {
        if (changed->is_void)
          problem = has_gone();
        if (!problem)
          hold(*changed, next);
        done(std::move(problem));
      });
  write_changes();
}

std::optional<failure> vault::check_issuer(const registration_ptr& server,
                                           const std::string& issuer) {
  const auto own = account_of(server, "");
  if (own->held.issuer.empty() && !own->is_void) {
    own->held.issuer = issuer;
    changes_[own->key] = own->held;
    write_changes();
  }
  if (own->held.issuer == issuer)
    return std::nullopt;
  return unusable(fmt::format(R"(it now names the provider {}, and its "client_id" is one of {}; )"
                              R"(if that is right, give it as "oauth.issuer")",
                              printable(issuer, 100), printable(own->held.issuer, 100)));
}

void vault::write_changes() {
  if (changes_.empty() || std::exchange(is_writing_, true))
    return;
  keeper_->write(std::exchange(changes_, {}),
                 [this, waiting = std::exchange(waiting_, {})](std::optional<failure> problem) {
                   is_writing_ = false;
                   if (problem)
                     problem->message.insert(0, "has a login that could not be stored: ");
                   for (const auto& done : waiting)
                     done(problem);
                   write_changes();
                 });
}

} // namespace fleetgate::oauth
