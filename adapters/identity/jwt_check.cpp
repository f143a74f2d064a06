#include "adapters/identity/jwt_check.hpp"

#include "messages/encoding.hpp"
#include "messages/limits.hpp"
#include "messages/own_json.hpp"

#include <boost/algorithm/string.hpp>
#include <boost/json.hpp>

#include <algorithm>

namespace fleetgate {
namespace {

namespace json = boost::json;
using std::chrono::sys_seconds;

/// A name may have dots of its own, as Auth0's claims do. Otherwise dots lead into objects.
const json::value* find_claim(const json::value& claims, std::string_view name) {
  const auto* const members = claims.if_object();
  if (members == nullptr)
    return nullptr;
  if (const auto* const whole = members->if_contains(name))
    return whole;
  for (auto dot = name.find('.'); dot != std::string_view::npos; dot = name.find('.', dot + 1))
    if (const auto* const outer = members->if_contains(name.substr(0, dot)))
      return find_claim(*outer, name.substr(dot + 1));
  return nullptr;
}

std::string text_of(const json::value& claims, std::string_view name) {
  const auto* const claim = find_claim(claims, name);
  return claim != nullptr && claim->is_string() ? std::string{claim->get_string()} : "";
}

/// A claim that is one string or an array of them. Scopes are one string with spaces.
std::vector<std::string> texts_of(const json::value& claims, std::string_view name) {
  std::vector<std::string> texts;
  if (const auto* const claim = find_claim(claims, name); claim != nullptr && claim->is_array()) {
    for (const auto& element : claim->get_array())
      if (element.is_string())
        texts.emplace_back(element.get_string());
  } else if (const auto text = text_of(claims, name); name == "scope" || name == "scp") {
    boost::split(texts, text, boost::is_space());
  } else if (!text.empty()) {
    texts.push_back(text);
  }
  return texts;
}

std::optional<sys_seconds> time_of(const json::value& claims, std::string_view name) {
  // Later times would overflow a count of nanoseconds.
  constexpr double far_future = 9e9;
  const auto* const claim = find_claim(claims, name);
  if (claim == nullptr || !claim->is_number())
    return std::nullopt;
  return sys_seconds{
      seconds{static_cast<std::int64_t>(std::clamp(claim->to_number<double>(), 0.0, far_future))}};
}

boost::system::result<jwt_identity, jwt_refusal>
identity_in(const json::value& claims, const provider_settings& provider, sys_seconds now) {
  const auto audiences = texts_of(claims, "aud");
  const auto expires = time_of(claims, "exp");
  if (text_of(claims, "iss") != provider.issuer)
    return jwt_refusal{"is from another issuer"};
  if (std::ranges::find_first_of(audiences, provider.audiences) == audiences.end())
    return jwt_refusal{"is for another audience"};
  if (text_of(claims, "typ") == "ID" || !text_of(claims, "at_hash").empty())
    return jwt_refusal{"is an ID token, and not an access token"};
  if (!expires || *expires <= now)
    return jwt_refusal{expires ? "has expired" : "has no expiry"};
  if (time_of(claims, "nbf") > now + limits::clock_skew)
    return jwt_refusal{"is not valid yet"};
  jwt_identity identity{text_of(claims, provider.subject_claim), {}, *expires};
  if (identity.subject.empty() || identity.subject.size() > limits::server_name_bytes)
    return jwt_refusal{"lacks the claim that names its subject"};
  for (const auto& name : provider.group_claims)
    std::ranges::move(texts_of(claims, name), std::back_inserter(identity.groups));
  std::ranges::sort(identity.groups);
  return identity;
}

} // namespace

boost::system::result<jwt_identity, jwt_refusal> check_jwt(const std::string& token,
                                                           std::span<const signing_key> keys,
                                                           const provider_settings& provider,
                                                           sys_seconds now) {
  const auto header = parse_own_json(from_base64url(token.substr(0, token.find('.'))).value_or(""));
  if (!header.is_object() || header.get_object().contains("crit") ||
      std::ranges::count(token, '.') != 2)
    return jwt_refusal{"is not known"};
  const auto algorithm = text_of(header, "alg");
  if (!algorithm.starts_with("RS") && !algorithm.starts_with("PS") && !algorithm.starts_with("ES"))
    return jwt_refusal{"is not signed with an RS, PS or ES algorithm"};
  const auto id = text_of(header, "kid");
  bool has_key = false;
  for (const auto& key : keys) {
    if ((!id.empty() && key.id != id) || std::ranges::count(key.algorithms, algorithm) == 0)
      continue;
    has_key = !id.empty();
    if (const auto claims = key.verify(token))
      return identity_in(parse_own_json(*claims), provider, now);
  }
  return jwt_refusal{"is not signed with a key of the provider", !has_key};
}

} // namespace fleetgate
