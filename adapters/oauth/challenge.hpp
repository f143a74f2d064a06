#pragma once

#include <set>
#include <string>
#include <string_view>

namespace fleetgate::oauth {

using scope_set = std::set<std::string>;

/// What a server that refuses a request says of the token that it wants.
struct challenge {
  /// Where its RFC 9728 metadata is, if it says.
  std::string metadata_url;
  scope_set scopes;
  /// The token is good, but not for this.
  bool lacks_scope = false;

  bool operator==(const challenge&) const = default;
};

/// The `Bearer` challenge among those of `WWW-Authenticate`. Empty if there is none.
challenge read_challenge(std::string_view header);

} // namespace fleetgate::oauth
