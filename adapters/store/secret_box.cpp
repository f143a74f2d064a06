#include "adapters/store/secret_box.hpp"

#include "adapters/system/files.hpp"
#include "adapters/system/random.hpp"
#include "messages/encoding.hpp"

#include <fmt/format.h>
#include <openssl/evp.h>

#include <memory>

namespace fleetgate {
namespace {

constexpr std::size_t key_bytes = 32;
constexpr std::size_t nonce_bytes = 12;
constexpr std::size_t tag_bytes = 16;

enum class direction : std::uint8_t { decrypt, encrypt };

const unsigned char* octets(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}

/// Transforms `text` in place. Encrypting writes `tag`, and decrypting checks it.
bool run_gcm(direction way, const secret& key, std::string_view nonce, std::string_view label,
             std::string& text, std::string& tag) {
  const std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)> owner{EVP_CIPHER_CTX_new(),
                                                                              EVP_CIPHER_CTX_free};
  auto* const cipher = owner.get();
  auto* const output = reinterpret_cast<unsigned char*>(text.data());
  const bool encrypts = way == direction::encrypt;
  int length = 0;
  return EVP_CipherInit_ex(cipher, EVP_aes_256_gcm(), nullptr, octets(key.reveal()), octets(nonce),
                           encrypts ? 1 : 0) == 1 &&
         EVP_CipherUpdate(cipher, nullptr, &length, octets(label),
                          static_cast<int>(label.size())) == 1 &&
         EVP_CipherUpdate(cipher, output, &length, output, static_cast<int>(text.size())) == 1 &&
         (encrypts ||
          EVP_CIPHER_CTX_ctrl(cipher, EVP_CTRL_GCM_SET_TAG, tag_bytes, tag.data()) == 1) &&
         EVP_CipherFinal_ex(cipher, output, &length) == 1 &&
         (!encrypts ||
          EVP_CIPHER_CTX_ctrl(cipher, EVP_CTRL_GCM_GET_TAG, tag_bytes, tag.data()) == 1);
}

} // namespace

outcome<secret_box> secret_box::load(const std::filesystem::path& key_file) {
  const auto text = read_trimmed(key_file);
  if (!text)
    return failure{failure_code::store_unavailable,
                   text.error().message + "; the store's secrets cannot be read without this key"};
  auto box = from_base64_key(secret{*text});
  if (!box)
    return failure{failure_code::store_unavailable,
                   fmt::format("{0} must hold {1} bytes in base64 and nothing else, as made by: "
                               "openssl rand -base64 {1}",
                               key_file.string(), key_bytes)};
  return std::move(*box);
}

std::optional<secret_box> secret_box::from_base64_key(const secret& text) {
  auto key = from_base64(text.reveal()).value_or("");
  return key.size() == key_bytes ? std::optional{secret_box{secret{std::move(key)}}} : std::nullopt;
}

std::optional<failure> secret_box::create_key(const std::filesystem::path& key_file) {
  return write_private(key_file, to_base64(random_bytes(key_bytes)) + "\n");
}

std::string secret_box::seal(const secret& plain, std::string_view label) const {
  const auto nonce = random_bytes(nonce_bytes);
  auto text = plain.reveal();
  std::string tag(tag_bytes, '\0');
  if (!run_gcm(direction::encrypt, key_, nonce, label, text, tag))
    std::abort();
  return to_base64(nonce + text + tag);
}

std::optional<secret> secret_box::open(std::string_view sealed, std::string_view label) const {
  const auto data = from_base64(sealed);
  if (!data || data->size() < nonce_bytes + tag_bytes)
    return std::nullopt;
  auto text = data->substr(nonce_bytes, data->size() - nonce_bytes - tag_bytes);
  auto tag = data->substr(data->size() - tag_bytes);
  if (!run_gcm(direction::decrypt, key_, data->substr(0, nonce_bytes), label, text, tag))
    return std::nullopt;
  return secret{std::move(text)};
}

} // namespace fleetgate
