#include "messages/encoding.hpp"

#include <boost/algorithm/hex.hpp>
#include <openssl/evp.h>
#include <openssl/sha.h>

#include <algorithm>
#include <array>

namespace fleetgate {

std::string sha256(std::string_view data) {
  // Looking the algorithm up costs more than hashing a token, so it is done once.
  static const EVP_MD* const algorithm = EVP_MD_fetch(nullptr, "SHA256", nullptr);
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  if (EVP_Digest(data.data(), data.size(), digest.data(), nullptr, algorithm, nullptr) != 1)
    std::abort();
  return to_hex({reinterpret_cast<const char*>(digest.data()), digest.size()});
}

std::string sha1(std::string_view data) {
  std::array<unsigned char, SHA_DIGEST_LENGTH> digest{};
  if (EVP_Digest(data.data(), data.size(), digest.data(), nullptr, EVP_sha1(), nullptr) != 1)
    std::abort();
  return {digest.begin(), digest.end()};
}

std::string to_hex(std::string_view data) {
  std::string text(2 * data.size(), '\0');
  boost::algorithm::hex_lower(data.begin(), data.end(), text.begin());
  return text;
}

std::string to_base64(std::string_view data) {
  // OpenSSL also writes the NUL that every string has room for.
  std::string text(4 * ((data.size() + 2) / 3), '\0');
  EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()),
                  reinterpret_cast<const unsigned char*>(data.data()),
                  static_cast<int>(data.size()));
  return text;
}

std::optional<std::string> from_base64(std::string_view text) {
  std::string data(text.size(), '\0');
  const int length = EVP_DecodeBlock(reinterpret_cast<unsigned char*>(data.data()),
                                     reinterpret_cast<const unsigned char*>(text.data()),
                                     static_cast<int>(text.size()));
  // OpenSSL counts padding as data, and lets some malformed texts through.
  const int padding = text.ends_with("==") ? 2 : static_cast<int>(text.ends_with('='));
  if (length < padding)
    return std::nullopt;
  data.resize(static_cast<std::size_t>(length - padding));
  return to_base64(data) == text ? std::optional{std::move(data)} : std::nullopt;
}

std::string to_base64url(std::string_view data) {
  auto text = to_base64(data);
  std::ranges::replace(text, '+', '-');
  std::ranges::replace(text, '/', '_');
  std::erase(text, '=');
  return text;
}

std::optional<std::string> from_base64url(std::string text) {
  std::ranges::replace(text, '-', '+');
  std::ranges::replace(text, '_', '/');
  return from_base64(text.append((4 - (text.size() % 4)) % 4, '='));
}

} // namespace fleetgate
