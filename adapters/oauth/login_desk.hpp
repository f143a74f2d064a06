#pragma once

#include "adapters/http/form.hpp"
#include "adapters/oauth/login_pages.hpp"
#include "adapters/oauth/login_planner.hpp"
#include "adapters/oauth/remedy.hpp"
#include "adapters/oauth/token_renewer.hpp"
#include "messages/login_messages.hpp"
#include "messages/loop.hpp"

namespace fleetgate::oauth {

/// A browser's request.
struct visit {
  bool is_post = false;
  std::string path;
  /// Of the query, or of a POST's body.
  http::form fields;
  std::string cookies;
  /// Who is signed in to the dashboard in this browser, if anyone.
  std::string principal;
  /// Whether users of the OpenID provider can be.
  bool can_sign_in = false;
};

/// Where users log in to servers. login_desk.cpp serves links to servers and gives out links to
/// users, login_visits.cpp answers their browsers, and login_orders.cpp the supervisor. It lives on
/// the served loop, for as long as the node.
class login_desk {
public:
  /// `public_url` is empty if no browser can reach the node. For `mark`, see `node_mark`.
  login_desk(io_context& io, vault& accounts, audit_handle audit, std::string public_url,
             std::string mark);

  [[nodiscard]] vault& accounts() const { return accounts_; }

  /// Renews a token that is due. It fails only if there is then none worth sending.
  void prepare(const account_ptr& user, result_handler done);

  /// Gives nothing if the request should go again, and otherwise its failure.
  void on_refusal(const account_ptr& user, const server_refusal& refused,
                  const result_handler& done);

  /// Gives the failure of a call that needs a login, with a link for it if there can be one.
  void offer_link(const account_ptr& user, std::function<void(failure)> done);

  /// Answers only after it has returned.
  void on_visit(visit request, std::function<void(page)> done);

  void on(const catalog_changed& changed);
  void on(const need_login& request);
  void on(const login_order& request);
  void on(const login_settled& settled);
  void on(const restore_logins& order);

private:
  using page_handler = std::function<void(page)>;

  /// It can be opened until one of its attempts succeeds.
  struct link {
    secret id;
    account_ptr user;
    /// Nothing for a server that takes secrets.
    std::optional<login_plan> plan;
    wall_time made;
    std::size_t attempts = 0;
  };

  /// A browser that has been sent to a provider.
  struct attempt {
    account_ptr user;
    login_plan plan;
    secret verifier;
    /// As NAME=VALUE. Empty if any browser may come back.
    std::string cookie;
  };

  /// What is under way for one account.
  struct open_login {
    account_ptr user;
    /// The digest of its newest link.
    std::string link;
    /// The digests of all its links and attempts.
    std::set<std::string> digests;
    /// These hear how it ends.
    std::vector<std::function<void(outcome<login_report>)>> watchers;
    /// These wait for `login_settled`.
    std::vector<std::function<void(outcome<login_report>)>> unsettled;
  };

  link* fresh_link(const listing_key& login);
  failure make_link(const account_ptr& user, std::optional<login_plan> plan);
  [[nodiscard]] failure failure_with(const link& offered) const;
  void remember(const account_ptr& user, const std::string& digest);
  void forget(const listing_key& login, const std::string& digest);
  void forget_all(const listing_key& login);
  void abandon(const listing_key& login, const failure& problem);

  void answer(const visit& request, const page_handler& done);
  void open_link(const visit& request, const page_handler& done);
  page send_to_provider(link& opened, const login_plan& plan);
  void come_back(const visit& request, const page_handler& done);

  using report_handler = std::function<void(outcome<login_report>)>;
  void redeem(const attempt& begun, const std::string& code, report_handler done);
  void store_secrets(const account_ptr& user, const secret_map& given, report_handler done);
  void log_out(const account_ptr& user, const std::string& caller, report_handler done);
  void change(const account_ptr& user, credentials next, login_change kind,
              const std::string& caller, report_handler done);
  void announce(const account_ptr& user, login_change kind, report_handler done);
  void follow_change_elsewhere(const account_ptr& user, const credentials& before);
  void record(const listing_key& login, const std::string& caller, std::string action,
              std::string outcome) const;

  io_context& io_;
  vault& accounts_;
  audit_handle audit_;
  supervisor_handle supervisor_;
  std::string public_url_;
  std::string mark_;
  std::shared_ptr<http::client> connections_;
  token_renewer renewer_;
  login_planner planner_;

  /// By the digest of what a browser brings, so that no look-up's time tells anything.
  std::map<std::string, link> links_;
  std::map<std::string, attempt> attempts_;
  std::map<listing_key, open_login> open_;
};

/// The mark of the node that has given out the link, or begun the attempt, that a browser is at.
std::string mark_in(const visit& request);

/// Whether the node may add a token to this server's requests, or ask its users for secrets.
bool takes_logins(const registration& server);

/// Puts the server's name before a message that was written to follow it.
failure named(const account& user, failure problem);

/// The desk's handle, for the supervisor.
vault_handle spawn_vault(loop& home, login_desk& desk);

} // namespace fleetgate::oauth
