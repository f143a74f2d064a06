#include "adapters/identity/signing_keys.hpp"

#include "messages/encoding.hpp"

#include <boost/json.hpp>
#include <openssl/core_names.h>
#include <openssl/param_build.h>
#include <openssl/pem.h>

#include <map>
#include <memory>

namespace fleetgate {
namespace {

template <auto Free>
struct freer {
  void operator()(auto* object) const { Free(object); }
};

template <class Object, auto Free>
using owned = std::unique_ptr<Object, freer<Free>>;

using parameter_list = owned<OSSL_PARAM_BLD, OSSL_PARAM_BLD_free>;

std::string text_of(const boost::json::value& key, std::string_view name) {
  const auto* const member = key.is_object() ? key.get_object().if_contains(name) : nullptr;
  return member != nullptr && member->is_string() ? std::string{member->get_string()} : "";
}

std::string bytes_of(const boost::json::value& key, std::string_view name) {
  return from_base64url(text_of(key, name)).value_or("");
}

/// Empty if these make no key.
std::string pem_of(const char* type, const parameter_list& list) {
  const owned<OSSL_PARAM, OSSL_PARAM_free> parameters{OSSL_PARAM_BLD_to_param(list.get())};
  const owned<EVP_PKEY_CTX, EVP_PKEY_CTX_free> context{
      EVP_PKEY_CTX_new_from_name(nullptr, type, nullptr)};
  EVP_PKEY* made = nullptr;
  if (EVP_PKEY_fromdata_init(context.get()) != 1 ||
      EVP_PKEY_fromdata(context.get(), &made, EVP_PKEY_PUBLIC_KEY, parameters.get()) != 1)
    return {};
  const owned<EVP_PKEY, EVP_PKEY_free> key{made};
  const owned<BIO, BIO_free> out{BIO_new(BIO_s_mem())};
  constexpr int least_security_bits = 112;
  if (EVP_PKEY_get_security_bits(made) < least_security_bits ||
      PEM_write_bio_PUBKEY(out.get(), made) != 1)
    return {};
  std::string pem(BIO_ctrl_pending(out.get()), '\0');
  BIO_read(out.get(), pem.data(), static_cast<int>(pem.size()));
  return pem;
}

signing_key read_rsa(const boost::json::value& key) {
  const auto number = [&](std::string_view name) {
    const auto digits = bytes_of(key, name);
    return owned<BIGNUM, BN_free>{BN_bin2bn(reinterpret_cast<const unsigned char*>(digits.data()),
                                            static_cast<int>(digits.size()), nullptr)};
  };
  const auto modulus = number("n");
  const auto exponent = number("e");
  const parameter_list list{OSSL_PARAM_BLD_new()};
  OSSL_PARAM_BLD_push_BN(list.get(), OSSL_PKEY_PARAM_RSA_N, modulus.get());
  OSSL_PARAM_BLD_push_BN(list.get(), OSSL_PKEY_PARAM_RSA_E, exponent.get());
  return {.algorithms = {"RS256", "RS384", "RS512"}, .pem = pem_of("RSA", list)};
}

signing_key read_ec(const boost::json::value& key) {
  static const std::map<std::string, std::string> algorithms{
      {"P-256", "ES256"}, {"P-384", "ES384"}, {"P-521", "ES512"}};
  const auto curve = algorithms.find(text_of(key, "crv"));
  if (curve == algorithms.end())
    return {};
  const auto point = "\x04" + bytes_of(key, "x") + bytes_of(key, "y");
  const parameter_list list{OSSL_PARAM_BLD_new()};
  OSSL_PARAM_BLD_push_utf8_string(list.get(), OSSL_PKEY_PARAM_GROUP_NAME, curve->first.c_str(), 0);
  OSSL_PARAM_BLD_push_octet_string(list.get(), OSSL_PKEY_PARAM_PUB_KEY, point.data(), point.size());
  return {.algorithms = {curve->second}, .pem = pem_of("EC", list)};
}

} // namespace

std::vector<signing_key> read_key_set(const boost::json::object& set) {
  std::vector<signing_key> keys;
  const auto* const listed = set.if_contains("keys");
  if (listed == nullptr || !listed->is_array())
    return keys;
  for (const auto& jwk : listed->get_array()) {
    auto key = text_of(jwk, "kty") == "RSA" ? read_rsa(jwk) : read_ec(jwk);
    key.id = text_of(jwk, "kid");
    if (const auto only = text_of(jwk, "alg"); !only.empty())
      std::erase_if(key.algorithms, [&](const std::string& other) { return other != only; });
    if (!key.pem.empty() && !key.algorithms.empty() && text_of(jwk, "use") != "enc")
      keys.push_back(std::move(key));
  }
  return keys;
}

} // namespace fleetgate
