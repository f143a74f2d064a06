#pragma once

#include "adapters/server/proof.hpp"
#include "adapters/server/sign_in_table.hpp"
#include "messages/access.hpp"
#include "messages/caller.hpp"
#include "messages/secret.hpp"

#include <chrono>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

namespace fleetgate {

/// What one connection last proved. A client repeats its token, and hashing it shows in profiles.
struct last_proof {
  secret authorization;
  proof proved;
  /// Of the tokens, profiles and keys against which it was checked.
  std::uint64_t edition = 0;
};

/// Is followed by a sign-in's key, a space, and its cookie.
inline constexpr std::string_view browser_scheme = "Browser ";

/// The only maker of `verified_caller`.
class authenticator {
public:
  authenticator(const secret& owner_token, bool allows_anonymous, provider_settings provider = {});

  /// It ends in `mark`.
  static secret mint_token(std::string_view mark = {});

  void set_access(const std::vector<token_record>& tokens, profile_table profiles = {});
  /// In a cluster: the digests of the other nodes' owners' tokens, and whether this node knows of
  /// all revocations. While it does not, it takes only its own owner's token.
  void set_members(std::vector<std::string> owners, bool is_sure);
  [[nodiscard]] bool is_sure() const { return is_sure_; }

  void set_keys(std::vector<signing_key> keys);

  [[nodiscard]] const provider_settings& provider() const { return provider_; }

  /// With no header, the anonymous caller if the node serves such.
  [[nodiscard]] proof verify(std::string_view authorization);
  const proof& verify(std::string_view authorization, last_proof& last);

  sign_in_table& sign_ins() { return sign_ins_; }

  /// What a sign-in's link proves, once.
  [[nodiscard]] proof redeem(std::string_view code, std::string_view browser);
  void sign_out(std::string_view cookie);

  /// The owner, held to a profile, if there is one of that name.
  [[nodiscard]] proof as_owner_with(const std::string& profile) const;

  /// A caller whom another node of the cluster has verified. Only for a request that has proved to
  /// be a node's.
  static verified_caller vouched_for(std::string_view principal, std::string_view standing) {
    return verified_caller{principal, standing};
  }

  /// Whether what a connection has proved still stands, with no need to check it again.
  [[nodiscard]] bool is_current(const last_proof& last) const;

  /// Whether a session of this caller may go on. With an expired token it finishes what is open.
  [[nodiscard]] bool knows(const verified_caller& caller, bool is_in_use) const;

private:
  [[nodiscard]] proof grant(proof proved) const;
  [[nodiscard]] proof verify_browser(std::string_view halves) const;
  proof verify_jwt(const std::string& token, const std::string& digest);

  std::string owner_digest_;
  std::vector<std::string> other_owners_;
  bool is_sure_ = true;
  bool allows_anonymous_;
  provider_settings provider_;
  std::vector<signing_key> keys_;
  profile_table profiles_;
  std::uint64_t edition_ = 0;
  /// Both by the token's digest, so the time that a look-up takes says nothing about any token.
  std::unordered_map<std::string, proof> named_;
  std::unordered_map<std::string, proof> verified_jwts_;
  /// The digest of each named token.
  std::unordered_map<std::string, std::string> digests_;
  sign_in_table sign_ins_;
};

} // namespace fleetgate
