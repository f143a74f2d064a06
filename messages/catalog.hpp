#pragma once

#include "messages/bytes.hpp"
#include "messages/caller.hpp"
#include "messages/failure.hpp"
#include "messages/inventory.hpp"
#include "messages/profile.hpp"
#include "messages/registration.hpp"
#include "messages/widget.hpp"
#include "messages/wire/protocol.hpp"

#include <boost/describe.hpp>

#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

namespace fleetgate {

enum class component_lifecycle : std::uint8_t {
  served,
  /// The server's entry leaves it out.
  disabled,
  /// It would break clients; `reason` says how.
  rejected,
  /// Its server is pinned, and nobody has approved this definition.
  held,
};
BOOST_DESCRIBE_ENUM(component_lifecycle, served, disabled, rejected, held)

/// One tool, resource, template or prompt.
struct component {
  /// Its name or URI at its server.
  std::string key;
  /// The name under which a tool or prompt is served. It is stored so that it never moves.
  std::string public_name;
  component_lifecycle lifecycle = component_lifecycle::served;
  std::string reason;
  /// The generation that brought this content.
  std::uint64_t revision = 0;
  /// The SHA-256 of `content`.
  std::string digest;
  /// The definition, as the server wrote it.
  bytes content;
};
BOOST_DESCRIBE_STRUCT(component, (),
                      (key, public_name, lifecycle, reason, revision, digest, content))

/// The store's reader leaves out content that fails its check.
inline bool is_damaged(const component& part) {
  return part.content.empty();
}

/// Whose components these are, and who sees them.
struct listing_key {
  std::string server;
  /// The isolation key that alone sees them, or empty for the common scope.
  std::string scope;

  /// Empty for the common scope.
  [[nodiscard]] std::string principal() const { return scope.substr(0, scope.find('/')); }

  /// From a workspace to its principal, and from there to the common scope.
  [[nodiscard]] listing_key wider() const {
    return {server, scope == principal() ? "" : principal()};
  }

  auto operator<=>(const listing_key&) const = default;
};
BOOST_DESCRIBE_STRUCT(listing_key, (), (server, scope))

/// What a server says of itself when it starts.
struct server_traits {
  protocol_version version = latest_version;
  by_family<bool> offers;
  /// Whether it tells of changes to any of its lists.
  bool announces_changes = false;
  bool completes = false;
  bool logs = false;
  bool takes_subscriptions = false;
  std::string instructions;
  /// It shows nothing without a login, and the node lists a tool for that in its place.
  bool awaits_login = false;

  bool operator==(const server_traits&) const = default;
};
BOOST_DESCRIBE_STRUCT(server_traits, (),
                      (version, offers, announces_changes, completes, logs, takes_subscriptions,
                       instructions, awaits_login))

inline constexpr std::string_view login_tool = "login";

/// All that one server lists in one scope. Generations share the listings that did not change.
struct listing {
  /// The revision of the registration under which it was read.
  std::uint64_t server_revision = 0;
  server_traits traits;
  /// In the server's order.
  by_family<std::vector<component>> components;
  /// See `seal`.
  by_family<std::string> digests;
};
BOOST_DESCRIBE_STRUCT(listing, (), (server_revision, traits, components, digests))

using listing_ptr = std::shared_ptr<const listing>;

/// Sets the digests of `draft` from its components, whatever their order.
listing_ptr seal(listing draft);

/// Names a generation. A writer must repeat it exactly before the generation is published.
struct generation_stamp {
  std::uint64_t number = 0;
  std::string digest;
  std::map<family, std::string> family_digests;

  bool operator==(const generation_stamp&) const = default;
};
BOOST_DESCRIBE_STRUCT(generation_stamp, (), (number, digest, family_digests))

/// What a request can insist on.
struct expected_stamp {
  std::optional<std::uint64_t> number;
  std::optional<std::string> digest;

  [[nodiscard]] bool is_set() const { return number || digest; }

  /// `consequence` ends the message.
  [[nodiscard]] std::optional<failure> unmet_by(const generation_stamp& served,
                                                std::string_view consequence) const;
};
BOOST_DESCRIBE_STRUCT(expected_stamp, (), (number, digest))

/// The whole catalog at one moment. Once published it is immutable, and shared by pointer.
struct snapshot {
  generation_stamp stamp;
  /// By id.
  std::map<std::string, registration_ptr> servers;
  std::map<listing_key, listing_ptr> listings;
  /// The name of the server that has, or last had, each prefix.
  std::map<std::string, std::string> prefix_owners;
  /// By name.
  std::map<std::string, token_record> tokens;
  profile_table profiles;
  /// For each pinned server, the digests of the tools that may be served.
  std::map<std::string, std::set<std::string>> approved;
  /// The servers whose stored content failed its check. While there are any, nothing is served.
  std::set<std::string> damaged;
  /// By the file that declares them.
  std::map<std::string, inventory_ptr> inventories;
  /// By name.
  std::map<std::string, widget> widgets;

  /// Null if there is none.
  [[nodiscard]] listing_ptr find_listing(const listing_key& key) const {
    const auto found = listings.find(key);
    return found == listings.end() ? nullptr : found->second;
  }

  /// What those in this scope are served: its own listing, or that of the next wider scope.
  [[nodiscard]] listing_ptr listing_for(const listing_key& key) const {
    const auto own = find_listing(key);
    return own || key.scope.empty() ? own : listing_for(key.wider());
  }
};
BOOST_DESCRIBE_STRUCT(snapshot, (),
                      (stamp, servers, listings, prefix_owners, tokens, profiles, approved, damaged,
                       inventories, widgets))

using snapshot_ptr = std::shared_ptr<const snapshot>;

/// The stamp that `catalog`'s servers and listings give, under this number.
generation_stamp stamp_of(const snapshot& catalog, std::uint64_t number);

/// Why `catalog` cannot be served, with the command that repairs it.
std::optional<failure> damage_of(const snapshot& catalog);

} // namespace fleetgate
