#include "actors/supervisor/edits.hpp"

#include "actors/rules/isolation.hpp"
#include "actors/rules/names.hpp"
#include "actors/supervisor/access_edits.hpp"
#include "actors/supervisor/inventory_edits.hpp"
#include "actors/supervisor/restore_edits.hpp"
#include "actors/supervisor/widgets.hpp"
#include "messages/text.hpp"

#include <boost/mp11.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace fleetgate::edits {
namespace {

void drop_listings(snapshot& draft, const std::string& id, bool common_too) {
  auto first = draft.listings.lower_bound({id, ""});
  while (first != draft.listings.end() && first->first.server == id)
    first =
        common_too || !first->first.scope.empty() ? draft.listings.erase(first) : std::next(first);
}

void remove(snapshot& draft, const std::string& id) {
  drop_listings(draft, id, true);
  draft.damaged.erase(id);
  draft.approved.erase(id);
  draft.servers.erase(id);
}

class importer {
public:
  importer(snapshot& draft, const import_servers& order, std::uint64_t revision)
    : draft_(draft), source_(order.source), is_restricted_(order.is_restricted),
      revision_(revision) {
    for (const auto& [id, server] : draft.servers)
      arrival_ = std::max(arrival_, server->arrival + 1);
  }

  import_outcome admit(const server_entry& entry) {
    auto id = server_id(entry.name, entry.workspace);
    if (auto problem = check_entry(entry))
      return {id, import_action::refused, std::move(problem)};
    const auto found = draft_.servers.find(id);
    if (found == draft_.servers.end() && entry.settings.lease && count_own() >= limits::leases)
      return {id, import_action::refused,
              failure{failure_code::rate_limited,
                      fmt::format("one principal can register {} servers", limits::leases)}};
    if (found == draft_.servers.end())
      return put({.id = std::move(id), .entry = entry, .sources = {source_}, .arrival = arrival_},
                 import_action::added);
    auto server = *found->second;
    // These must not be able to test a guess at another's entry, or to keep it from being pruned.
    if (entry.settings.lease ? server.sources.front() != source_ : is_restricted_)
      return {id, import_action::refused, failure{failure_code::name_taken, "this name is taken"}};
    if (is_identical(server.entry, entry))
      return merge(std::move(server), entry);
    // Only the file that first declared a server may change it, and `add` never overwrites.
    if (source_.empty() || server.sources.front() != source_)
      return {id, import_action::refused, taken(server)};
    server.entry = entry;
    return put(std::move(server), import_action::updated);
  }

  /// Takes this source from every server but `kept`, and removes those that then have none.
  void prune(const std::set<std::string>& kept, std::vector<import_outcome>& outcomes) {
    for (const auto& [id, old] : std::map{draft_.servers}) {
      if (kept.contains(id) || std::ranges::count(old->sources, source_) == 0)
        continue;
      auto server = *old;
      std::erase(server.sources, source_);
      if (server.sources.empty()) {
        remove(draft_, id);
        outcomes.push_back({id, import_action::removed});
      } else {
        store(std::move(server));
      }
    }
  }

private:
  [[nodiscard]] std::size_t count_own() const {
    return static_cast<std::size_t>(std::ranges::count_if(draft_.servers, [&](const auto& entry) {
      return entry.second->sources.front() == source_;
    }));
  }

  import_outcome merge(registration server, const server_entry& entry) {
    import_outcome outcome{server.id, import_action::unchanged};
    if (std::ranges::count(server.sources, source_) == 0)
      server.sources.push_back(source_);
    // Importing again is how a user mends PATH. Running children are left alone.
    if (server.sources.front() == source_)
      server.entry.context = entry.context;
    if (server != *draft_.servers.at(server.id))
      store(std::move(server));
    return outcome;
  }

  import_outcome put(registration server, import_action action) {
    auto prefix = choose_prefix(server.entry);
    if (!prefix)
      return {server.id, import_action::refused, prefix.error()};
    server.prefix = std::move(*prefix);
    server.revision = revision_;
    if (!server.prefix.empty())
      draft_.prefix_owners[server.prefix] = server.entry.name;
    drop_listings(draft_, server.id, false);
    import_outcome outcome{server.id, action};
    store(std::move(server));
    return outcome;
  }

  /// A prefix is never handed to another server unasked, since clients remember approvals by name.
  [[nodiscard]] outcome<std::string> choose_prefix(const server_entry& entry) const {
    auto prefix = entry.settings.prefix.value_or(names::prefix_for(entry.name));
    const auto owner = draft_.prefix_owners.find(prefix);
    if (owner == draft_.prefix_owners.end() || owner->second == entry.name)
      return prefix;
    if (!entry.settings.prefix)
      return names::distinct_prefix_for(entry.name);
    const auto has_it = [&](const auto& other) {
      return other.second->prefix == prefix && other.second->entry.name != entry.name;
    };
    if (std::ranges::none_of(draft_.servers, has_it))
      return prefix;
    return failure{
        failure_code::name_taken,
        fmt::format(R"(the prefix "{}" belongs to {}; choose another)", prefix, owner->second)};
  }

  static failure taken(const registration& server) {
    return {
        failure_code::name_taken,
        fmt::format("a different server of this name came from {}; change it there, rename this "
                    "one, or first run: fleetgate remove {}",
                    server.sources.front().empty() ? "fleetgate add" : server.sources.front(),
                    shell_word(server.id))};
  }

  void store(registration server) {
    auto& slot = draft_.servers[server.id];
    slot = std::make_shared<const registration>(std::move(server));
  }

  snapshot& draft_;
  const std::string& source_;
  bool is_restricted_;
  std::uint64_t revision_;
  std::uint64_t arrival_ = 0;
};

control_report remove(snapshot& draft, const remove_server& order) {
  if (const auto own = draft.servers.find(order.server.name);
      !order.only_from.empty() &&
      (own == draft.servers.end() || own->second->sources.front() != order.only_from))
    return failure{failure_code::not_found, "You have registered no server of this name"};
  const auto id = resolve(draft, order.server);
  if (!id)
    return id.error();
  remove(draft, *id);
  return import_report{.outcomes = {{*id, import_action::removed}}};
}

/// Its servers go with it, or a token made under the same name would own them.
control_report revoke(snapshot& draft, const revoke_token& order) {
  if (auto problem = access_edits::remove_token(draft, order.name))
    return *problem;
  std::vector<import_outcome> removed;
  importer{draft, {lease_source(order.name)}, 0}.prune({}, removed);
  return catalog_report{};
}

} // namespace

bool is_identical(const server_entry& one, const server_entry& other) {
  return one.how == other.how && one.settings == other.settings;
}

outcome<std::string> resolve(const snapshot& catalog, const server_reference& server) {
  for (const auto& offered : servers_offered(catalog, {.directory = server.directory}))
    if (offered->entry.name == server.name)
      return offered->id;
  if (catalog.servers.contains(server.name))
    return server.name;
  std::vector<std::string> elsewhere;
  for (const auto& [id, other] : catalog.servers)
    if (other->entry.name == server.name)
      elsewhere.push_back(shell_word(id));
  return failure{failure_code::not_found,
                 fmt::format("no server is called {}{}", shell_word(printable(server.name, 300)),
                             elsewhere.empty() ? "; see: fleetgate servers"
                                               : fmt::format(" here; name one of: {}",
                                                             fmt::join(elsewhere, " ")))};
}

std::vector<import_outcome> import(snapshot& draft, const import_servers& order,
                                   std::uint64_t revision) {
  importer file{draft, order, revision};
  std::vector<import_outcome> outcomes;
  // Pruning comes first, so that a renamed server can keep the prefix that its entry asks for.
  if (order.prune && !order.source.empty()) {
    std::set<std::string> kept{order.unreadable.begin(), order.unreadable.end()};
    for (const auto& entry : order.entries)
      kept.insert(server_id(entry.name, entry.workspace));
    file.prune(kept, outcomes);
  }
  for (const auto& entry : order.entries)
    outcomes.push_back(file.admit(entry));
  return outcomes;
}

bool is_edit(const control_command& command) {
  using edits = boost::mp11::mp_list<import_servers, remove_server, approve_tools, create_token,
                                     revoke_token, change_widget, restore_catalog>;
  return std::visit(
      []<class Order>(const Order&) { return boost::mp11::mp_contains<edits, Order>::value; },
      command);
}

control_report apply(snapshot& draft, const control_command& command, std::uint64_t revision) {
  if (const auto* const order = std::get_if<import_servers>(&command)) {
    import_report report{.outcomes = import(draft, *order, revision),
                         .profiles = access_edits::import_profiles(draft, *order),
                         .declared = import_inventory(draft, *order)};
    widgets::import(draft, *order, report.declared);
    return report;
  }
  if (const auto* const order = std::get_if<restore_catalog>(&command))
    return restore(draft, *order->saved, revision);
  if (const auto* const order = std::get_if<change_widget>(&command))
    return widgets::change(draft, *order);
  if (const auto* const order = std::get_if<remove_server>(&command))
    return remove(draft, *order);
  if (const auto* const order = std::get_if<approve_tools>(&command)) {
    const auto id = resolve(draft, order->server);
    return id ? access_edits::approve(draft, *id, *order) : id.error();
  }
  if (const auto* const order = std::get_if<revoke_token>(&command))
    return revoke(draft, *order);
  const auto problem = access_edits::add_token(draft, std::get<create_token>(command).token);
  return problem ? control_report{*problem} : catalog_report{};
}

} // namespace fleetgate::edits
