#include "actors/generation/candidate.hpp"

#include "actors/generation/definitions.hpp"
#include "actors/generation/mirrored_parameters.hpp"
#include "actors/rules/names.hpp"
#include "messages/encoding.hpp"
#include "messages/text.hpp"
#include "messages/wire/raw_json.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

namespace fleetgate {
namespace {

/// Whether one session can see both servers. One that has the other's name hides it.
bool seen_together(const server_entry& one, const server_entry& other) {
  return one.name != other.name &&
         (one.workspace.empty() || other.workspace.empty() ||
          is_within(one.workspace, other.workspace) || is_within(other.workspace, one.workspace));
}

bool is_disabled(const server_settings& settings, const std::string& tool) {
  return std::ranges::binary_search(settings.disabled_tools, tool) ||
         (settings.enabled_tools && !std::ranges::binary_search(*settings.enabled_tools, tool));
}

/// Hands out the public names of one family. Whoever has a name keeps it.
class name_table {
public:
  void note(const registration_ptr& server, const component& part) {
    if (!part.public_name.empty())
      holders_.emplace(part.public_name, holder{server, part.key});
  }

  std::string claim(const registration_ptr& server, const std::string& key) {
    auto hashed = names::hashed_name(*server, key);
    auto plain = names::plain_name(*server, key);
    const auto is_mine = [&](const holder& other) {
      return other.server->id == server->id && other.key == key;
    };
    const auto is_rival = [&](const holder& other) {
      return !is_mine(other) &&
             (other.server->id == server->id || seen_together(other.server->entry, server->entry));
    };
    const bool use_plain = plain && !is_held(hashed, is_mine) && !is_held(*plain, is_rival);
    auto name = use_plain ? std::move(*plain) : std::move(hashed);
    holders_.emplace(name, holder{server, key});
    return name;
  }

private:
  struct holder {
    registration_ptr server;
    std::string key;
  };

  bool is_held(const std::string& name, std::predicate<const holder&> auto&& by) const {
    const auto [first, last] = holders_.equal_range(name);
    return std::any_of(first, last, [&](const auto& entry) { return by(entry.second); });
  }

  std::unordered_multimap<std::string, holder> holders_;
};

class candidate_builder {
public:
  explicit candidate_builder(blueprint plan) : plan_(std::move(plan)), next_(plan_.draft) {}

  snapshot_ptr build() {
    std::erase_if(next_.approved, [&](const auto& entry) {
      const auto server = next_.servers.find(entry.first);
      return server == next_.servers.end() || !server->second->entry.settings.pin;
    });
    for (auto& [key, listed] : next_.listings)
      if (const auto& server = next_.servers.at(key.server);
          server->revision == plan_.number || has_new_approvals(key.server))
        listed = readmit(server, *listed);
    // A wider scope sorts first, so a private listing is compared with the newest one above it.
    for (const auto& [key, change] : plan_.listings)
      apply(key, change);
    drop_listings_like_the_wider();

    const auto& base = *plan_.base;
    next_.stamp = stamp_of(next_, base.stamp.number);
    if (next_.stamp.digest != base.stamp.digest)
      next_.stamp.number = plan_.number;
    if (next_.servers == base.servers && next_.listings == base.listings &&
        next_.tokens == base.tokens && next_.profiles == base.profiles &&
        next_.approved == base.approved && next_.damaged == base.damaged &&
        next_.inventories == base.inventories && next_.widgets == base.widgets)
      return plan_.base;
    return std::make_shared<const snapshot>(std::move(next_));
  }

private:
  [[nodiscard]] bool has_new_approvals(const std::string& server) const {
    const auto before = plan_.base->approved.find(server);
    const auto after = next_.approved.find(server);
    return before != plan_.base->approved.end() && after != next_.approved.end() &&
           before->second != after->second;
  }

  /// What a server lists when it is first pinned is taken on trust.
  void hold_unapproved(const registration& server, std::vector<component>& tools) {
    if (!server.entry.settings.pin)
      return;
    const auto [approved, is_first] = next_.approved.try_emplace(server.id);
    for (auto& tool : tools) {
      if (is_first)
        approved->second.insert(tool.digest);
      if (tool.lifecycle == component_lifecycle::served &&
          !approved->second.contains(tool.digest)) {
        tool.lifecycle = component_lifecycle::held;
        tool.reason =
            "it is new or has changed, and waits for: fleetgate approve " + shell_word(server.id);
      }
    }
  }

  /// A changed entry's prefix and disabled tools apply at once, not when its probe has ended.
  listing_ptr readmit(const registration_ptr& server, const listing& old) {
    listing fresh{.server_revision = old.server_revision, .traits = old.traits};
    for (const auto which : families)
      fresh.components[which] = admit(server, old.traits, which, contents_of(old, which), &old);
    return seal(std::move(fresh));
  }

  void apply(const listing_key& key, const listing_change& change) {
    const auto server = next_.servers.find(key.server);
    if (server == next_.servers.end() || server->second->revision != change.server_revision)
      return;
    const auto own = next_.find_listing(key);
    auto old = next_.listing_for(key);
    if (old && old->traits.awaits_login)
      old = nullptr;
    listing fresh{.server_revision = change.server_revision, .traits = change.lists.traits};
    for (const auto which : families) {
      if (const auto& pages = change.lists.pages[which])
        fresh.components[which] =
            admit(server->second, fresh.traits, which, contents_of(*pages), old.get());
      else if (old)
        std::ranges::remove_copy_if(old->components[which],
                                    std::back_inserter(fresh.components[which]), is_damaged);
    }
    auto sealed = seal(std::move(fresh));
    const bool repairs = key.scope.empty() && next_.damaged.erase(key.server) > 0;
    if (repairs || !own || own->digests != sealed->digests || own->traits != sealed->traits ||
        own->server_revision != sealed->server_revision)
      next_.listings[key] = std::move(sealed);
  }

  void drop_listings_like_the_wider() {
    std::erase_if(next_.listings, [&](const auto& entry) {
      const auto& [key, listed] = entry;
      const auto wider = key.scope.empty() ? nullptr : next_.listing_for(key.wider());
      return wider && wider->digests == listed->digests &&
             wider->traits.instructions == listed->traits.instructions;
    });
  }

  std::vector<component> admit(const registration_ptr& server, const server_traits& traits,
                               family which, const std::vector<bytes>& definitions,
                               const listing* old) {
    std::unordered_map<std::string_view, const component*> known;
    if (old != nullptr)
      for (const auto& part : old->components[which])
        if (!is_damaged(part))
          known.emplace(part.digest, &part);
    // So that an unchanged list needs no table of all the names in the catalog.
    const bool keeps_names = old != nullptr && old->server_revision == server->revision;
    std::vector<component> admitted;
    std::unordered_set<std::string> keys;
    for (const auto& definition : definitions) {
      auto part = examine(which, definition, known);
      // Only a modern HTTP server needs its headers, so only there do they make a tool unusable.
      if (which == family::tools && is_modern(traits.version) &&
          std::holds_alternative<remote_launch>(server->entry.how))
        reject_if_unmirrorable(part);
      if (part.lifecycle != component_lifecycle::rejected && !keys.insert(part.key).second) {
        part.lifecycle = component_lifecycle::rejected;
        part.reason = fmt::format("an earlier one has the same \"{}\"", terms[which].key);
      }
      if (part.lifecycle == component_lifecycle::served && is_named(which)) {
        if (which == family::tools && !traits.awaits_login &&
            is_disabled(server->entry.settings, part.key))
          part.lifecycle = component_lifecycle::disabled;
        else if (const auto same = known.find(part.digest);
                 keeps_names && same != known.end() && !same->second->public_name.empty())
          part.public_name = same->second->public_name;
        else
          part.public_name = names_of(which).claim(server, part.key);
      }
      admitted.push_back(std::move(part));
    }
    if (which == family::tools && !traits.awaits_login)
      hold_unapproved(*server, admitted);
    return admitted;
  }

  static void reject_if_unmirrorable(component& tool) {
    if (const auto mirrored = mirrored_parameters(tool.content.view()); !mirrored) {
      tool.lifecycle = component_lifecycle::rejected;
      tool.reason = mirrored.error().message;
    }
  }

  [[nodiscard]] component
  examine(family which, const bytes& definition,
          const std::unordered_map<std::string_view, const component*>& known) const {
    component part{.key = raw::text(raw::find(definition.view(), terms[which].key)),
                   .revision = plan_.number,
                   .digest = sha256(definition.view()),
                   .content = definition};
    if (const auto same = known.find(part.digest); same != known.end()) {
      part.revision = same->second->revision;
      part.content = same->second->content;
    }
    if (auto fault = definition_fault(which, definition.view())) {
      part.lifecycle = component_lifecycle::rejected;
      part.reason = std::move(*fault);
    }
    return part;
  }

  name_table& names_of(family which) {
    auto& table = names_[which];
    if (!table) {
      table.emplace();
      for (const auto& [key, listed] : next_.listings)
        for (const auto& part : listed->components[which])
          table->note(next_.servers.at(key.server), part);
    }
    return *table;
  }

  static std::vector<bytes> contents_of(const listing& listed, family which) {
    std::vector<bytes> contents;
    std::ranges::transform(listed.components[which], std::back_inserter(contents),
                           &component::content);
    return contents;
  }

  /// Copies, so that one definition that stays does not keep a whole page alive.
  static std::vector<bytes> contents_of(const std::vector<bytes>& pages) {
    std::vector<bytes> contents;
    for (const auto& page : pages)
      for (const auto definition : raw::elements(page.view()))
        contents.emplace_back(std::string{definition});
    return contents;
  }

  blueprint plan_;
  snapshot& next_;
  by_family<std::optional<name_table>> names_;
};

} // namespace

snapshot_ptr build_candidate(blueprint plan) {
  return candidate_builder{std::move(plan)}.build();
}

} // namespace fleetgate
