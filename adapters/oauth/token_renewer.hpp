#pragma once

#include "adapters/oauth/discovery.hpp"
#include "adapters/oauth/vault.hpp"

namespace fleetgate::oauth {

/// Gets new tokens with no user at hand: by a refresh token, or by client credentials.
class token_renewer {
public:
  /// `on_ended` hears of each grant that its provider has ended.
  token_renewer(vault& accounts, std::shared_ptr<http::client> connections,
                std::function<void(const account_ptr&)> on_ended)
    : accounts_(accounts), connections_(std::move(connections)), on_ended_(std::move(on_ended)) {}

  /// Replaces `old`, once however many ask. A failure that `needs_login` means that only the user
  /// can.
  void renew(const account_ptr& holder, bearer_ptr old, result_handler done);

private:
  void refresh(const account_ptr& holder, const result_handler& done);
  void ask_as_machine(const account_ptr& holder, const result_handler& done);
  void save(const account_ptr& holder, oauth_grant grant, result_handler done);
  void end(const account_ptr& holder, result_handler done);

  vault& accounts_;
  std::shared_ptr<http::client> connections_;
  std::function<void(const account_ptr&)> on_ended_;
};

/// With no link yet.
inline failure login_needed() {
  return {failure_code::authorization_required, "needs a login", true};
}

} // namespace fleetgate::oauth
