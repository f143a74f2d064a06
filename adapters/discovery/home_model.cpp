#include "adapters/discovery/home_model.hpp"

#include "adapters/config/document.hpp"
#include "adapters/discovery/addresses.hpp"
#include "messages/own_json.hpp"

#include <boost/json.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <unordered_set>

namespace fleetgate::discovery {
namespace {

namespace json = boost::json;

bool is_enabled(const json::value& record) {
  return config::member(record, {"disabled_by"}).is_null();
}

std::string either_member(const json::value& record, std::string_view one, std::string_view other) {
  auto text = string_member(record, one);
  return text.empty() ? string_member(record, other) : text;
}

/// Letters beyond ASCII stay as they are.
std::string slug_of(std::string_view name) {
  std::string slug;
  for (const unsigned char byte : name) {
    if (std::isalnum(byte) != 0 || byte > 0x7FU)
      slug += static_cast<char>(std::tolower(byte));
    else if (!slug.empty() && !slug.ends_with('-'))
      slug += '-';
  }
  return slug.ends_with('-') ? slug.substr(0, slug.size() - 1) : slug;
}

health_state integration_health(std::string_view state) {
  constexpr std::array failures{"setup_error", "setup_retry", "migration_error", "failed_unload"};
  if (state == "loaded")
    return health_state::healthy;
  return std::ranges::count(failures, state) > 0 ? health_state::down : health_state::unknown;
}

struct entity_tally {
  std::size_t all = 0;
  std::size_t available = 0;

  [[nodiscard]] std::pair<health_state, const char*> condition() const {
    if (all == 0)
      return {health_state::unknown, "it has no entity with a state"};
    if (available == 0)
      return {health_state::down, "its entities are unavailable"};
    if (available < all)
      return {health_state::degraded, "some of its entities are unavailable"};
    return {health_state::healthy, "its entities are available"};
  }
};

/// Gives out node ids. Registries list the oldest first, so a new namesake takes nobody's.
class id_book {
public:
  const std::string& add(const std::string& key, std::string id) {
    constexpr std::size_t tail = 6;
    if (!taken_.insert(id).second)
      id += "-" + slug_of(key.substr(key.size() - std::min(tail, key.size())));
    return ids_[key] = std::move(id);
  }

  /// Null if there is none.
  [[nodiscard]] const std::string* find(const std::string& key) const {
    const auto found = ids_.find(key);
    return found == ids_.end() ? nullptr : &found->second;
  }

private:
  std::unordered_map<std::string, std::string> ids_;
  std::unordered_set<std::string> taken_;
};

grounds home_says(std::string evidence) {
  return {graph_source::home_assistant, std::move(evidence)};
}

} // namespace

void home_model::set_integrations(const json::array& entries) {
  integrations_.clear();
  for (const auto& entry : entries)
    if (is_enabled(entry) && string_member(entry, "source") != "ignore")
      integrations_.push_back({string_member(entry, "entry_id"), string_member(entry, "domain"),
                               string_member(entry, "title"), string_member(entry, "state")});
}

void home_model::set_devices(const json::array& devices) {
  devices_.clear();
  for (const auto& listed : devices) {
    if (!is_enabled(listed))
      continue;
    auto& added = devices_.emplace_back(device{
        string_member(listed, "id"), public_label(either_member(listed, "name_by_user", "name")),
        either_member(listed, "parent_device_id", "via_device_id")});
    // Older releases have only the list.
    if (auto owner = string_member(listed, "config_entry_id"); !owner.empty())
      added.integrations.push_back(std::move(owner));
    else
      for (const auto& entry : config::array_at(listed, {"config_entries"}))
        added.integrations.emplace_back(config::text_at(entry, {}));
  }
}

void home_model::set_entities(const json::array& entities) {
  device_of_.clear();
  for (const auto& entity : entities)
    if (auto owner = string_member(entity, "device_id"); !owner.empty() && is_enabled(entity))
      device_of_.emplace(string_member(entity, "entity_id"), std::move(owner));
}

void home_model::set_states(const json::array& states) {
  is_available_.clear();
  for (const auto& state : states)
    is_available_[string_member(state, "entity_id")] =
        string_member(state, "state") != "unavailable";
}

bool home_model::change_state(const json::value& change) {
  const auto entity = string_member(change, "entity_id");
  const auto& state = config::member(change, {"new_state"});
  if (state.is_null())
    return is_available_.erase(entity) > 0 && device_of_.contains(entity);
  const bool is_available = string_member(state, "state") != "unavailable";
  const auto [known, is_new] = is_available_.try_emplace(entity, is_available);
  return (std::exchange(known->second, is_available) != is_available || is_new) &&
         device_of_.contains(entity);
}

region home_model::to_region(const std::string& home, const std::string& device_prefix) const {
  region content;
  id_book ids;
  for (const auto& [key, domain, title, state] : integrations_) {
    const auto& id = ids.add(key, fmt::format("{}.{}", home, public_label(domain)));
    content.nodes.push_back({id, home_says(public_label("its integration is " + state)),
                             integration_health(state), public_label(title), public_label(key)});
    content.edges.push_back({home, id, home_says("it is an integration"), true});
  }

  std::unordered_map<std::string_view, entity_tally> tallies;
  for (const auto& [entity, owner] : device_of_) {
    if (const auto state = is_available_.find(entity); state != is_available_.end()) {
      ++tallies[owner].all;
      tallies[owner].available += state->second ? 1U : 0U;
    }
  }
  for (const auto& [key, name, hub, integrations] : devices_) {
    const auto slug = slug_of(name);
    const auto [health, evidence] = tallies[key].condition();
    content.nodes.push_back(
        {ids.add(key,
                 node_id(node_type::device, device_prefix + (slug.empty() ? slug_of(key) : slug))),
         home_says(evidence), health, name, public_label(key)});
  }
  for (const auto& [key, name, hub, integrations] : devices_) {
    const bool has_hub = hub != key && ids.find(hub) != nullptr;
    for (const auto& above : has_hub ? std::vector{hub} : integrations)
      if (const auto* const from = ids.find(above))
        content.edges.push_back({*from, *ids.find(key), home_says("the device registry")});
  }
  return content;
}

} // namespace fleetgate::discovery
