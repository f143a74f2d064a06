#pragma once

#include "adapters/config/document.hpp"
#include "adapters/etcd/client.hpp"
#include "messages/encoding.hpp"
#include "messages/text.hpp"

/// The gateway writes bytes in base64 and 64-bit numbers as strings, and leaves out what is empty,
/// zero or false.
namespace fleetgate::etcd {

/// A member that has no leader then fails a request at once, and ends its watches.
inline constexpr std::string_view needs_leader = "Grpc-Metadata-Hasleader: true\r\n";

inline std::int64_t number_at(const boost::json::value& value, const config::key_path& path) {
  return to_number<std::int64_t>(config::text_at(value, path)).value_or(0);
}

inline entry decode_entry(const boost::json::value& pair, std::size_t prefix_size) {
  auto key = from_base64(config::text_at(pair, {"key"})).value_or("");
  return {key.erase(0, prefix_size), from_base64(config::text_at(pair, {"value"})).value_or(""),
          number_at(pair, {"mod_revision"}), number_at(pair, {"lease"})};
}

/// The first key after all that begin with `prefix`, whose last character is no 0xff.
inline std::string end_of(std::string prefix) {
  ++prefix.back();
  return prefix;
}

} // namespace fleetgate::etcd
