#include "actors/supervisor/placement.hpp"

#include "actors/rules/isolation.hpp"

namespace fleetgate {

bool may_have_state(const snapshot& catalog, const registration& server, const std::string& user) {
  const auto listed = catalog.listing_for({server.id, user});
  return std::holds_alternative<process_launch>(server.entry.how) || !listed ||
         !is_modern(listed->traits.version);
}

placement place_child(const snapshot& catalog, const registration& server, const audience& who,
                      const std::string& node, const std::string& machine) {
  const auto& settings = server.entry.settings;
  listing_key claim{server.id, child_key(server, who)};
  if (!settings.node.empty())
    return {placement::kind::fixed, std::move(claim), settings.node};
  if (!may_have_state(catalog, server, who.caller.principal()))
    return {};
  if (settings.isolation == isolation_mode::session && !who.nonce.empty())
    return {placement::kind::fixed, std::move(claim), node};
  // On another machine, the same path is another directory.
  if (is_bound_to_workspace(server, who) && !directory_for(server, who).empty())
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
