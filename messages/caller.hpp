#pragma once

#include <boost/describe.hpp>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace fleetgate {

/// The principal of whoever can read the data directory.
inline constexpr std::string_view owner_principal = "owner";
/// The principal of callers without a token, under `--anonymous`.
inline constexpr std::string_view anonymous_principal = "anonymous";

/// Proof that a request was authenticated. Only the authenticator can make one, and the supervisor
/// does nothing for anyone without it.
class verified_caller {
public:
  [[nodiscard]] const std::string& principal() const { return principal_; }
  [[nodiscard]] bool is_owner() const { return principal_ == owner_principal; }

  /// What beside the principal decides its access: the name of its profile, or a digest of its
  /// groups. Empty for the owner, who needs none.
  [[nodiscard]] const std::string& standing() const { return standing_; }

  /// What its JWT claims, sorted. Null for any other caller.
  [[nodiscard]] const std::vector<std::string>* groups() const { return groups_.get(); }

  bool operator==(const verified_caller& other) const {
    return principal_ == other.principal_ && standing_ == other.standing_;
  }

private:
  friend class authenticator;
  explicit verified_caller(std::string_view principal, std::string_view standing = {})
    : principal_(principal), standing_(standing) {}

  std::string principal_;
  std::string standing_;
  std::shared_ptr<const std::vector<std::string>> groups_;

  BOOST_DESCRIBE_CLASS(verified_caller, (), (), (), (principal_, standing_, groups_))
};

/// Where a client works.
struct workspace {
  /// The directory of `fleetgate stdio` or of a command; empty for an HTTP client.
  std::string directory;
  /// The URIs of the client's roots, sorted.
  std::vector<std::string> roots;
  /// The client's answer to `roots/list`, as it wrote it.
  std::string roots_result;

  /// A modern client gives its roots with each request, and only when it is asked.
  bool roots_on_request = false;

  /// Root names and order do not make another workspace.
  bool operator==(const workspace& other) const {
    return directory == other.directory && roots == other.roots;
  }
};
BOOST_DESCRIBE_STRUCT(workspace, (), (directory, roots, roots_result, roots_on_request))

/// All that decides which servers and which children a session gets.
struct audience {
  verified_caller caller;
  workspace place;
  /// Unique to a session that ends; empty for one that stateless clients share. It is not the
  /// `Mcp-Session-Id`, which no actor and so no trace ever sees.
  std::string nonce;
};
BOOST_DESCRIBE_STRUCT(audience, (), (caller, place, nonce))

/// A named token, as it is stored. Its name is its principal.
struct token_record {
  std::string name;
  std::string profile;
  /// The SHA-256 of the token. Tokens are 256 random bits, so a slow hash would add nothing.
  std::string digest;
  /// Seconds since 1970, or 0 for never.
  std::int64_t expires = 0;

  bool operator==(const token_record&) const = default;
};
BOOST_DESCRIBE_STRUCT(token_record, (), (name, profile, digest, expires))

} // namespace fleetgate
