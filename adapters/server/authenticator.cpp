#include "adapters/server/authenticator.hpp"

#include "adapters/system/random.hpp"
#include "adapters/system/wall_clock.hpp"
#include "messages/encoding.hpp"
#include "messages/text.hpp"
#include "messages/wire/raw_json.hpp"

#include <boost/url/encode.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>

#include <algorithm>
#include <cstring>

namespace fleetgate {
namespace {

using std::chrono::sys_seconds;

/// In constant time, since a proxy's connection carries the tokens of many. OpenSSL's goes by the
/// byte, which for a JWT shows in profiles.
bool is_same_secret(std::string_view one, std::string_view other) {
  if (one.size() != other.size())
    return false;
  const auto word_at = [](std::string_view text, std::size_t at) {
    std::uint64_t word = 0;
    std::memcpy(&word, &text[at], sizeof word);
    return word;
  };
  std::uint64_t difference = 0;
  std::size_t at = 0;
  for (; at + sizeof difference <= one.size(); at += sizeof difference)
    difference |= word_at(one, at) ^ word_at(other, at);
  for (; at < one.size(); ++at)
    difference |= static_cast<unsigned char>(one[at] ^ other[at]);
  return difference == 0;
}

bool has_expired(const proof& proved) {
  return proved.expires != sys_seconds::max() &&
         proved.expires <= std::chrono::floor<seconds>(wall_now());
}

} // namespace

authenticator::authenticator(const secret& owner_token, bool allows_anonymous,
                             provider_settings provider)
  : owner_digest_(sha256(owner_token.reveal())), allows_anonymous_(allows_anonymous),
    provider_(std::move(provider)) {
  set_access({});
}

secret authenticator::mint_token(std::string_view mark) {
  // The prefix lets secret scanners know one.
  return secret{"fg_" + to_hex(random_bytes(32 - (mark.size() / 2))).append(mark)};
}

void authenticator::set_access(const std::vector<token_record>& tokens, profile_table profiles) {
  ++edition_;
  profiles_ = std::move(profiles);
  named_ = {{owner_digest_, {verified_caller{owner_principal}}}};
  const auto before = std::exchange(digests_, {{std::string{owner_principal}, owner_digest_}});
  for (const auto& token : tokens)
    digests_.emplace(token.name, token.digest);
  // A sign-in ends with its token, even if another is made under that name.
  sign_ins_.keep_if([&](const verified_caller& caller) {
    const auto now = digests_.find(caller.principal());
    return caller.groups() != nullptr ||
           (now != digests_.end() && now->second == before.at(now->first));
  });
  for (const auto& token : tokens)
    named_.emplace(token.digest, proof{verified_caller{token.name, token.profile},
                                       token.expires == 0 ? sys_seconds::max()
                                                          : sys_seconds{seconds{token.expires}}});
}

void authenticator::set_members(std::vector<std::string> owners, bool is_sure) {
  ++edition_;
  other_owners_ = std::move(owners);
  is_sure_ = is_sure;
}

void authenticator::set_keys(std::vector<signing_key> keys) {
  if (keys == keys_)
    return;
  ++edition_;
  keys_ = std::move(keys);
  verified_jwts_.clear();
}

proof authenticator::verify(std::string_view authorization) {
  if (authorization.empty() && allows_anonymous_)
    return grant({verified_caller{anonymous_principal, default_profile}});
  if (authorization.starts_with(browser_scheme))
    return is_sure_ ? verify_browser(authorization.substr(browser_scheme.size())) : proof{};
  constexpr std::string_view scheme = "Bearer ";
  const auto start = authorization.find_first_not_of(' ', scheme.size());
  if (start == std::string_view::npos ||
      !equals_ignoring_case(authorization.substr(0, scheme.size()), scheme))
    return {.refusal = {"is missing"}};
  const auto token = authorization.substr(start);
  const auto digest = sha256(token);
  if (!is_sure_ && digest != owner_digest_)
    return {};
  if (std::ranges::count(other_owners_, digest) > 0)
    return grant({verified_caller{owner_principal}});
  for (const auto* const known : {&named_, &verified_jwts_})
    if (const auto found = known->find(digest); found != known->end())
      return has_expired(found->second) ? proof{.refusal = {"has expired"}} : grant(found->second);
  return provider_.issuer.empty() ? proof{} : verify_jwt(std::string{token}, digest);
}

const proof& authenticator::verify(std::string_view authorization, last_proof& last) {
  if (!is_current(last) || !is_same_secret(last.authorization.reveal(), authorization))
    last = {secret{std::string{authorization}}, verify(authorization), edition_};
  return last.proved;
}

proof authenticator::verify_browser(std::string_view halves) const {
  const auto space = halves.rfind(' ');
  const auto* const proved = sign_ins_.find(halves.substr(space + 1), halves.substr(0, space));
  if (proved == nullptr || has_expired(*proved))
    return {.refusal = {"is of a sign-in that has ended"}};
  return grant(*proved);
}

proof authenticator::redeem(std::string_view code, std::string_view browser) {
  const auto proved = sign_ins_.take_link(code, browser);
  return proved ? grant(*proved) : proof{};
}

void authenticator::sign_out(std::string_view cookie) {
  ++edition_;
  sign_ins_.remove(cookie);
}

proof authenticator::verify_jwt(const std::string& token, const std::string& digest) {
  auto identity = check_jwt(token, keys_, provider_, std::chrono::floor<seconds>(wall_now()));
  if (!identity)
    return {.refusal = identity.error()};
  std::string groups;
  for (const auto& group : identity->groups)
    groups += raw::quote(group);
  // No named token has a colon, so no subject can pass for one, or for the owner.
  verified_caller caller{
      "oidc:" + boost::urls::encode(identity->subject, boost::urls::unreserved_chars + "@+|"),
      sha256(groups).substr(0, 32)};
  caller.groups_ = std::make_shared<const std::vector<std::string>>(std::move(identity->groups));
  if (verified_jwts_.size() >= limits::remembered_jwts)
    verified_jwts_.clear();
  return grant(verified_jwts_[digest] = {std::move(caller), identity->expires});
}

proof authenticator::grant(proof proved) const {
  const auto rights = access::of(profiles_, proved.caller.value());
  proved.is_granted = rights.is_granted();
  proved.role = rights.role();
  proved.calls_per_minute = rights.calls_per_minute();
  return proved;
}

proof authenticator::as_owner_with(const std::string& profile) const {
  return grant({verified_caller{owner_principal, profile}});
}

bool authenticator::is_current(const last_proof& last) const {
  return last.edition == edition_ && last.proved.caller && !has_expired(last.proved);
}

bool authenticator::knows(const verified_caller& caller, bool is_in_use) const {
  if (!access::of(profiles_, caller).is_granted() ||
      (!is_sure_ && !caller.is_owner() && caller.principal() != anonymous_principal))
    return false;
  if (caller.groups() != nullptr || caller.principal() == anonymous_principal)
    return true;
  const auto digest = digests_.find(caller.principal());
  if (digest == digests_.end())
    return false;
  const auto& token = named_.at(digest->second);
  return token.caller == caller && (is_in_use || !has_expired(token));
}

} // namespace fleetgate
