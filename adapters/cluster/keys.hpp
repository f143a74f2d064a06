#pragma once

#include <string>
#include <string_view>

/// A cluster's keys in etcd, as docs/cluster.md gives them.
namespace fleetgate::cluster::keys {

/// Every node watches all that begins with this.
inline constexpr std::string_view watched = "live/";
inline constexpr std::string_view head = "live/head";
inline constexpr std::string_view members = "live/members/";
inline constexpr std::string_view owners = "live/owners/";
inline constexpr std::string_view claims = "live/claims/";
inline constexpr std::string_view renewals = "live/renewals/";
/// The rest, after `watched`, is the key that a single node's store has.
inline constexpr std::string_view credentials = "live/credentials/";
inline constexpr std::string_view locks = "live/locks/";
inline constexpr std::string_view packs = "packs/";

inline std::string of(std::string_view prefix, std::string_view name) {
  return std::string{prefix}.append(name);
}

} // namespace fleetgate::cluster::keys
