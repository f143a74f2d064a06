#pragma once

#include "messages/caller.hpp"
#include "messages/catalog.hpp"

#include <cstdint>
#include <string>

/// Which node of a cluster runs a child.
namespace fleetgate {

struct placement {
  enum class kind : std::uint8_t {
    /// It has no state, so each node has its own.
    anywhere,
    /// Only one node could want it: that of its session, or the one that its server is tied to.
    fixed,
    /// The first node to claim it runs it for all.
    claimed,
  };

  kind how = kind::anywhere;
  listing_key claim;
  /// Of a fixed one.
  std::string node;
};

/// A process has its memory, and a legacy server its session. A modern remote one has neither.
bool may_have_state(const snapshot& catalog, const registration& server, const std::string& user);

/// `node` and `machine` are the names of the one that asks.
placement place_child(const snapshot& catalog, const registration& server, const audience& who,
                      const std::string& node, const std::string& machine);

/// `user` is the principal under whose login it is probed, if any.
placement place_probe(const registration& server, const std::string& user);

/// The key of the child that probes.
std::string probe_key(const std::string& user);

/// Whether the child under this claim takes calls, and is not only probing.
bool serves_calls(const registration& server, const listing_key& claim);

} // namespace fleetgate
