#include "adapters/identity/signing_keys.hpp"

#include "messages/own_json.hpp"

#include <boost/json.hpp>
#include <openssl/err.h>

#include <map>
#include <memory>

#include <cjose/cjose.h>

namespace fleetgate {
namespace {

std::unique_ptr<cjose_jwk_t, decltype(&cjose_jwk_release)> import_key(const std::string& jwk) {
  return {cjose_jwk_import(jwk.data(), jwk.size(), nullptr), cjose_jwk_release};
}

std::vector<std::string> algorithms_for(const boost::json::value& jwk) {
  static const std::map<std::string, std::string> by_curve{
      {"P-256", "ES256"}, {"P-384", "ES384"}, {"P-521", "ES512"}};
  constexpr std::size_t least_rsa_bits = 2048;
  const auto key = import_key(boost::json::serialize(jwk));
  const auto type = key ? string_member(jwk, "kty") : "";
  if (type == "RSA" && cjose_jwk_get_keysize(key.get(), nullptr) >= least_rsa_bits)
    return {"RS256", "RS384", "RS512", "PS256", "PS384", "PS512"};
  if (const auto curve = by_curve.find(string_member(jwk, "crv"));
      type == "EC" && curve != by_curve.end())
    return {curve->second};
  return {};
}

} // namespace

std::optional<std::string> signing_key::verify(const std::string& token) const {
  const std::unique_ptr<cjose_jws_t, decltype(&cjose_jws_release)> parsed{
      cjose_jws_import(token.data(), token.size(), nullptr), cjose_jws_release};
  std::uint8_t* payload = nullptr;
  std::size_t size = 0;
  const bool is_signed = cjose_jws_verify(parsed.get(), import_key(jwk).get(), nullptr) &&
                         cjose_jws_get_plaintext(parsed.get(), &payload, &size, nullptr);
  // What is left there would pass for the cause of this thread's next TLS failure.
  ERR_clear_error();
  return is_signed ? std::optional{std::string{payload, payload + size}} : std::nullopt;
}

std::vector<signing_key> read_key_set(const boost::json::value& set) {
  std::vector<signing_key> keys;
  const auto* const listed = set.as_object().if_contains("keys");
  if (listed == nullptr || !listed->is_array())
    return keys;
  for (const auto& jwk : listed->get_array()) {
    signing_key key{string_member(jwk, "kid"), algorithms_for(jwk), boost::json::serialize(jwk)};
    if (const auto only = string_member(jwk, "alg"); !only.empty())
      std::erase_if(key.algorithms, [&](const std::string& other) { return other != only; });
    if (!key.algorithms.empty() && string_member(jwk, "use") != "enc")
      keys.push_back(std::move(key));
  }
  return keys;
}

} // namespace fleetgate
