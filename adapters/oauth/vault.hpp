#pragma once

#include "adapters/io/channel.hpp"
#include "adapters/oauth/challenge.hpp"
#include "adapters/oauth/credential_keeper.hpp"

#include <deque>
#include <functional>
#include <memory>

namespace fleetgate::oauth {

/// Null for no token. Two are the same token exactly if they are the same pointer.
using bearer_ptr = std::shared_ptr<const secret>;

/// One principal at one server. All links of the two share it.
struct account {
  listing_key key;
  registration_ptr server;
  /// As they are on disk.
  credentials held;
  bearer_ptr bearer;
  /// Its server or its principal has gone, and it can hold nothing any more.
  bool is_void = false;

  /// What the server last refused it with.
  std::optional<challenge> asked;
  /// Tokens that could not be written. They have replaced those that are held, and must not be
  /// lost.
  std::optional<oauth_grant> unsaved;

  /// A failure that those who wait behind it share, in place of each trying for itself.
  struct setback {
    failure problem;
    wall_time until;

    [[nodiscard]] bool holds() const { return wall_now() < until; }
    static setback by(failure cause) {
      return {std::move(cause), wall_now() + limits::login_pause};
    }
  };
  setback renewal_setback;
  setback link_setback;

  /// The first has the turn.
  std::deque<std::function<void(turn)>> line;

  [[nodiscard]] bool needs_renewal() const {
    return held.grant && held.grant->renew_at <= wall_now();
  }
};

/// Whether it has client credentials, and so one token for all callers.
bool is_machine(const registration& server);

using account_ptr = std::shared_ptr<account>;

/// Holds every account, and lets a change take effect only once it is on disk. It lives on the
/// served loop, for as long as the node.
class vault {
public:
  vault(io_context& io, std::unique_ptr<credential_keeper> keeper);

  /// `listener` hears of each account that another node has changed, with what it held before.
  void on_change_elsewhere(std::function<void(const account_ptr&, const credentials&)> listener) {
    on_change_elsewhere_ = std::move(listener);
  }

  /// Drops the accounts whose server or token has gone, or has become another.
  void follow(snapshot_ptr catalog);

  /// A server that has client credentials has one account for all.
  account_ptr account_of(const registration_ptr& server, const std::string& principal);

  /// Null if there is no such server.
  account_ptr account_of(const listing_key& login);

  /// Those of users that hold something.
  [[nodiscard]] std::vector<account_ptr> logins() const;

  void in_turn(const account_ptr& changed, std::function<void(turn)> work);

  /// For whoever has the turn; see `credential_keeper`.
  void reserve(const account_ptr& renewed, std::function<void(outcome<turn>)> done) {
    keeper_->reserve(renewed->key, std::move(done));
  }

  /// For whoever has the turn.
  void keep(const account_ptr& changed, credentials next, result_handler done);

  /// Refuses to show an entry's own client to any provider but the first.
  std::optional<failure> check_issuer(const registration_ptr& server, const std::string& issuer);

  /// Whether stopping now could lose a token that has replaced the stored one.
  [[nodiscard]] bool is_busy() const { return turns_ > 0 || is_writing_; }

private:
  [[nodiscard]] bool is_served(const listing_key& login, const std::string& binding) const;
  [[nodiscard]] std::string binding_for(const registration& server,
                                        const std::string& principal) const;
  void adopt(const listing_key& login, credentials stored);
  void begin_turn(const account_ptr& changed);
  void write_changes();

  io_context& io_;
  std::unique_ptr<credential_keeper> keeper_;
  std::function<void(const account_ptr&, const credentials&)> on_change_elsewhere_;
  snapshot_ptr catalog_;
  std::map<listing_key, account_ptr> accounts_;
  /// They are stored, but not for this catalog. Another node may have a later one.
  credential_table strays_;
  std::size_t next_sweep_ = 0;
  std::size_t turns_ = 0;

  /// These gather while the ones before are being written.
  credential_table changes_;
  std::vector<result_handler> waiting_;
  bool is_writing_ = false;
};

} // namespace fleetgate::oauth
