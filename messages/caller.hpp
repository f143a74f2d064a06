#pragma once

#include <boost/describe.hpp>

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

  bool operator==(const verified_caller&) const = default;

private:
  friend class authenticator;
  explicit verified_caller(std::string_view principal) : principal_(principal) {}

  std::string principal_;

  BOOST_DESCRIBE_CLASS(verified_caller, (), (), (), (principal_))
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

  bool operator==(const token_record&) const = default;
};
BOOST_DESCRIBE_STRUCT(token_record, (), (name, profile, digest))

/// The profile that every node has: all servers, and no control API.
inline constexpr std::string_view default_profile = "default";

} // namespace fleetgate
