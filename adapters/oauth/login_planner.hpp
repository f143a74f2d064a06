#pragma once

#include "adapters/oauth/discovery.hpp"
#include "adapters/oauth/vault.hpp"

namespace fleetgate::oauth {

/// The paths under the node's public URL that browsers and providers come to.
inline constexpr std::string_view link_path = "/login/";
inline constexpr std::string_view callback_path = "/oauth/callback";
inline constexpr std::string_view document_path = "/client-metadata.json";

/// All that a browser needs to be sent to a provider.
struct login_plan {
  authority provider;
  /// With no tokens yet.
  oauth_grant wanted;
};

/// Finds a server's provider, and the client as which the node may send a user there.
class login_planner {
public:
  using handler = std::function<void(outcome<login_plan>)>;

  login_planner(vault& accounts, std::shared_ptr<http::client> connections, std::string public_url)
    : accounts_(accounts), connections_(std::move(connections)),
      public_url_(std::move(public_url)) {}

  /// For an account of no principal, it fails with `login_needed` if a user could log in.
  void plan(const account_ptr& user, handler done);

  /// Its provider may have forgotten the client that the node registered.
  void forget_client(const std::string& server) { registered_.erase(server); }

private:
  void choose_client(const account_ptr& user, login_plan draft, handler done);

  /// Many users who log in at one time share a client. One is not kept for long, as only a browser
  /// would be told that the provider has dropped it. Nor do two servers share one, or a consent
  /// given for one could get the other a token.
  struct registered_client {
    oauth_client client;
    scope_set scopes;
    wall_time until;
  };

  vault& accounts_;
  std::shared_ptr<http::client> connections_;
  std::string public_url_;
  /// By server.
  std::map<std::string, registered_client> registered_;
};

} // namespace fleetgate::oauth
