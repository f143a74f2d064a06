#pragma once

#include "messages/catalog.hpp"
#include "messages/control_messages.hpp"
#include "messages/interfaces.hpp"

#include <boost/describe.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

/// Between the fleet and the vault, which alone holds what users have logged in with. A login is
/// named by the key of the listing that is read under it: its server, and its principal as scope.
namespace fleetgate {

/// Comes at the start and with each change. The vault hears only of servers and tokens.
struct catalog_changed {
  snapshot_ptr catalog;
  supervisor_handle supervisor;
};
BOOST_DESCRIBE_STRUCT(catalog_changed, (), (catalog, supervisor))

/// Answers `catalog_changed`, with all that are left.
struct logins_held {
  std::vector<listing_key> logins;
};
BOOST_DESCRIBE_STRUCT(logins_held, (), (logins))

/// Gets a `call_failed`, with a `login_url` if there can be one.
struct need_login {
  listing_key login;
  session_handle session;
  std::uint64_t exchange = 0;
  /// It wants a link even if it has a login, and not why the server lists nothing under that.
  bool insists = false;
};
BOOST_DESCRIBE_STRUCT(need_login, (), (login, session, exchange, insists))

enum class login_change : std::uint8_t {
  made,
  /// It has more scopes, so what is open under it can go on.
  widened,
  /// The user did not finish, and all is as it was.
  abandoned,
  ended,
};
BOOST_DESCRIBE_ENUM(login_change, made, widened, abandoned, ended)

/// Gets a `login_settled`, unless it was abandoned.
struct login_changed {
  listing_key login;
  login_change change = login_change::made;
  /// It was made on another node, which sees to the lists.
  bool is_elsewhere = false;
};
BOOST_DESCRIBE_STRUCT(login_changed, (), (login, change, is_elsewhere))

/// The catalog shows the change. Sessions get it too, if they may be waiting for their user.
struct login_settled {
  listing_key login;
  /// Why the server's lists could not be read or published.
  std::optional<failure> problem;
};
BOOST_DESCRIBE_STRUCT(login_settled, (), (login, problem))

/// The operator gets a `login_report`.
struct login_order {
  /// Its server's name is an id, and it has passed the rules.
  manage_logins order;
  std::string caller;
  operator_handle from;
};
BOOST_DESCRIBE_STRUCT(login_order, (), (order, caller, from))

/// The audit log gets `confirmation` once those that the vault lacks are stored.
struct restore_logins {
  login_records logins;
  confirm_change confirmation;
};
BOOST_DESCRIBE_STRUCT(restore_logins, (), (logins, confirmation))

} // namespace fleetgate
