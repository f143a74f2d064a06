#include "actors/supervisor/placement.hpp"

#include "actors/rules/isolation.hpp"

namespace fleetgate {
namespace {

/// A process has its memory, and a legacy server its session. A modern remote one has neither.
bool may_have_state(const snapshot& catalog, const registration& server, const audience& who) {
  const auto listed = catalog.listing_for({server.id, who.caller.principal()});
  return std::holds_alternative<process_launch>(server.entry.how) || !listed ||
         !is_modern(listed->traits.version);
}

} // namespace

placement place_child(const snapshot& catalog, const registration& server, const audience& who,
                      const std::string& node, const std::string& machine) {
  const auto& settings = server.entry.settings;
  listing_key claim{server.id, child_key(server, who)};
  if (!settings.node.empty())
    return {placement::kind::fixed, std::move(claim), settings.node};
  if (!may_have_state(catalog, server, who))
    return {};
  if (settings.isolation == isolation_mode::session && !who.nonce.empty())
    return {placement::kind::fixed, std::move(claim), node};
  // On another machine, the same path is another directory.
  if (is_bound_to_workspace(server, who) && !who.place.directory.empty())
    claim.scope += "/" + machine;
  return {placement::kind::claimed, std::move(claim)};
}

placement place_probe(const registration& server, const std::string& user) {
  const auto& tie = server.entry.settings.node;
  return {tie.empty() ? placement::kind::claimed : placement::kind::fixed,
          {server.id, probe_key(user)},
          tie};
}

std::string probe_key(const std::string& user) {
  return user.empty() ? "" : user + " probe";
}

bool serves_calls(const registration& server, const listing_key& claim) {
  return claim.scope.empty() ? server.entry.settings.isolation == isolation_mode::shared
                             : !claim.scope.ends_with(" probe");
}

} // namespace fleetgate
