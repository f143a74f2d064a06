#include "tests/simulation/ledger.hpp"

#include <caf/actor_cast.hpp>
#include <caf/actor_control_block.hpp>

#include <algorithm>

namespace fleetgate::simulation {

void ledger::on_delivered(const std::string& tag, bool is_later_round) {
  expect(delivered_.emplace(tag, is_later_round).second, "the call {} was sent twice", tag);
  expect(!denied_.contains(tag), "the call {} was sent after its failure said it was not", tag);
}

void ledger::on_denied_delivery(const std::string& tag) {
  denied_.insert(tag);
  expect(!delivered_.contains({tag, false}),
         "the failure of {} says that it was not delivered, but it was", tag);
}

void ledger::on_acknowledged(const snapshot& catalog) {
  auto& tools = acknowledged_.emplace_back(generation{catalog.stamp}).tools;
  for (const auto& [id, server] : catalog.servers)
    if (auto& scopes = tools[server->prefix]; !catalog.listings.contains({id, ""}))
      scopes.emplace();
  for (const auto& [key, listed] : catalog.listings) {
    std::set<std::string> names;
    for (const auto& tool : listed->components[family::tools])
      names.insert(tool.public_name);
    tools[catalog.servers.at(key.server)->prefix].insert(std::move(names));
  }
}

void ledger::on_served(const generation_stamp& stamp) {
  expect(std::ranges::count(acknowledged_, stamp, &generation::stamp) > 0,
         "generation {} is served, but was never acknowledged", stamp.number);
}

void ledger::on_listed(const std::set<std::string>& tools) {
  std::map<std::string, std::set<std::string>> by_server;
  for (const auto& name : tools)
    by_server[name.substr(0, name.find("__"))].insert(name);
  const auto explains_it = [&](const generation& candidate) {
    auto left = by_server;
    const auto shows_a_scope = [&](const auto& server) {
      const auto shown = left.extract(server.first);
      return server.second.contains(shown ? shown.mapped() : std::set<std::string>{});
    };
    return std::ranges::all_of(candidate.tools, shows_a_scope) && left.empty();
  };
  expect(std::ranges::any_of(acknowledged_, explains_it),
         "this list is not that of one acknowledged generation: {}",
         fmt::to_string(fmt::join(tools, " ")));
}

void ledger::expect_nothing_left() {
  for (const auto& actor : actors_)
    expect(!caf::actor_cast<caf::strong_actor_ptr>(actor), "actor {} has leaked", actor.id());
  expect(std::ranges::all_of(snapshots_, &std::weak_ptr<const snapshot>::expired),
         "a snapshot has leaked");
}

} // namespace fleetgate::simulation
