#pragma once

#include "adapters/server/proof.hpp"
#include "adapters/system/wall_clock.hpp"
#include "messages/secret.hpp"

#include <functional>
#include <map>

namespace fleetgate {

/// The browsers that are signed in to the dashboard, and the links that can sign one in.
class sign_in_table {
public:
  struct halves {
    secret cookie;
    secret key;
  };

  /// Begins each code and cookie; see `node_mark`.
  void set_mark(std::string mark) { mark_ = std::move(mark); }

  /// Gives the link's code. The sign-in will end with `proved`, if not before. With a `browser`,
  /// the link works only where that is shown, so that nobody can sign another in as themselves.
  secret add_link(const proof& proved, std::string_view browser);

  /// Nothing the second time.
  std::optional<proof> take_link(std::string_view code, std::string_view browser);

  halves add(proof proved);
  void remove(std::string_view cookie);
  void keep_if(const std::function<bool(const verified_caller&)>& may_stay);

  /// Null unless both halves are right.
  [[nodiscard]] const proof* find(std::string_view cookie, std::string_view key) const;

  /// Half a sign-in gives no rights, but tells who is at the browser. Empty for nobody.
  [[nodiscard]] std::string principal_of(std::string_view cookie) const;

private:
  struct entry {
    proof proved;
    wall_time ends;
    std::string key_digest;
  };

  /// By the digest of a code or cookie.
  using entries = std::map<std::string, entry>;

  secret insert(entries& table, entry added) const;

  std::string mark_;
  entries links_;
  entries browsers_;
};

} // namespace fleetgate
