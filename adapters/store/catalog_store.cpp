#include "adapters/store/catalog_store.hpp"

#include "adapters/store/records.hpp"
#include "messages/encoding.hpp"
#include "messages/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

namespace fleetgate {
namespace {

failure unreadable(std::string_view cause) {
  return {failure_code::store_unavailable, fmt::format("cannot read the store: {}", cause)};
}

/// `decode` gets each key without its prefix, and throws if the record is damaged.
std::optional<failure> read_table(const record_store& records, std::string_view prefix,
                                  const record_store::visitor& decode) {
  std::optional<failure> damage;
  const auto unscanned = records.scan(prefix, [&](std::string_view key, std::string_view value) {
    try {
      decode(key.substr(prefix.size()), value);
    } catch (const std::exception&) {
      damage = unreadable(fmt::format("the record \"{}\" is damaged", printable(key)));
    }
  });
  return unscanned ? unscanned : damage;
}

bool has_damage(const listing& listed) {
  return std::ranges::any_of(listed.components.values, [](const auto& components) {
    return std::ranges::any_of(components, is_damaged);
  });
}

template <class Table>
bool differs(const Table& other, const typename Table::value_type& entry) {
  const auto found = other.find(entry.first);
  return found == other.end() || found->second != entry.second;
}

/// Adds the writes that turn one table into another.
template <class Table>
void add_difference(record_batch& batch, const Table& before, const Table& after, auto&& key_of,
                    auto&& encode) {
  for (const auto& [name, value] : before)
    if (!after.contains(name))
      batch[key_of(name)] = std::nullopt;
  for (const auto& entry : after)
    if (differs(before, entry))
      batch[key_of(entry.first)] = encode(entry.second);
}

using content_table = std::unordered_map<std::string_view, std::string_view>;

/// What is damaged counts as not there.
void for_each_content(const listing& listed, std::invocable<const component&> auto&& visit) {
  for (const auto& components : listed.components.values)
    for (const auto& part : components)
      if (!is_damaged(part))
        visit(part);
}

/// The content, by digest, of the listings that `other` does not share.
content_table content_beyond(const snapshot& catalog, const snapshot& other) {
  content_table content;
  for (const auto& entry : catalog.listings)
    if (differs(other.listings, entry))
      for_each_content(*entry.second, [&](const component& part) {
        content.emplace(part.digest, part.content.view());
      });
  return content;
}

void add_content_difference(record_batch& batch, const snapshot& before, const snapshot& after) {
  auto dropped = content_beyond(before, after);
  for (const auto& [digest, content] : content_beyond(after, before))
    if (dropped.erase(digest) == 0)
      batch[records::key(records::content_prefix, digest)] = std::string{content};
  for (auto kept = after.listings.begin(); kept != after.listings.end() && !dropped.empty(); ++kept)
    for_each_content(*kept->second, [&](const component& part) { dropped.erase(part.digest); });
  for (const auto& [digest, content] : dropped)
    batch[records::key(records::content_prefix, digest)] = std::nullopt;
}

/// The entry of a table as it was, unless its record has changed or it is new.
template <class Table>
Table::mapped_type kept_or(const Table& before, const key_set& changed, std::string_view prefix,
                           std::string_view name, auto&& decode) {
  const auto found = before.find(std::string{name});
  return found != before.end() && !changed.contains(records::key(prefix, name)) ? found->second
                                                                                : decode();
}

} // namespace

outcome<catalog_store> catalog_store::open(std::shared_ptr<record_authority> authority,
                                           secret_box box) {
  const auto& records = authority->copy();
  bool is_empty = !records.get(records::format_key);
  if (is_empty)
    if (auto problem = records.scan("", [&](auto, auto) { is_empty = false; }))
      return *problem;
  if (is_empty) {
    snapshot nothing;
    nothing.stamp = stamp_of(nothing, 0);
    if (auto problem = authority->write({
            {std::string{records::format_key}, std::string{records::format_version}},
            {std::string{records::key_check_key}, box.seal(secret{}, records::key_check_key)},
            {std::string{records::generation_key}, records::encode_manifest(nothing)},
        }))
      return *problem;
  }
  const auto format = records.get(records::format_key);
  if (!format)
    return unreadable(format.error().message);
  if (*format != records::format_version)
    return unknown_format(*format, records::format_version);
  const auto check = records.get(records::key_check_key);
  if (!check || !box.open(*check, records::key_check_key))
    return unreadable("its secrets were encrypted with another key; point "
                      "FLEETGATE_SECRET_KEY_FILE at that one");
  return catalog_store{std::move(authority), std::move(box)};
}

outcome<snapshot_ptr> catalog_store::read_since(const snapshot& before,
                                                const key_set& changed) const {
  auto catalog = read_snapshot(before, changed, [&](const listing_key& key, const auto& digests) {
    const auto old = before.find_listing(key);
    return old && old->digests == digests && !before.damaged.contains(key.server) &&
                   !changed.contains(records::key(key))
               ? old
               : nullptr;
  });
  if (!catalog)
    return catalog.error();
  // These can be large, and are no part of what a write must read back.
  if (auto problem = read_table(records_, records::inventory_prefix, [&](auto file, auto value) {
        catalog->inventories.emplace(
            file, kept_or(before.inventories, changed, records::inventory_prefix, file,
                          [&] { return records::decode_inventory(value, box_); }));
      }))
    return *problem;
  return std::make_shared<const snapshot>(std::move(*catalog));
}

outcome<generation_stamp> catalog_store::write(const snapshot& candidate,
                                               const snapshot* stored) const {
  static const snapshot nothing;
  const auto& before = stored != nullptr ? *stored : nothing;
  const auto under = [](std::string_view prefix) {
    return [prefix](std::string_view name) { return records::key(prefix, name); };
  };
  record_batch batch;
  if (stored == nullptr) {
    if (auto problem = records_.scan("", [&](std::string_view key, auto) {
          if (key.find('/') != std::string_view::npos &&
              !key.starts_with(records::credentials_prefix))
            batch.emplace(key, std::nullopt);
        }))
      return *problem;
  }
  add_difference(batch, before.servers, candidate.servers, under(records::registration_prefix),
                 [&](const auto& server) { return records::encode(*server, box_); });
  add_difference(batch, before.prefix_owners, candidate.prefix_owners,
                 under(records::prefix_owner_prefix), std::identity{});
  add_difference(batch, before.tokens, candidate.tokens, under(records::token_prefix),
                 [](const auto& token) { return records::encode(token); });
  add_difference(batch, before.profiles, candidate.profiles, under(records::profile_prefix),
                 [](const auto& rules) { return records::encode(*rules); });
  add_difference(batch, before.approved, candidate.approved, under(records::approved_prefix),
                 [](const auto& digests) { return records::encode(digests); });
  add_difference(batch, before.widgets, candidate.widgets, under(records::widget_prefix),
                 [](const auto& card) { return records::encode(card); });
  add_difference(batch, before.inventories, candidate.inventories, under(records::inventory_prefix),
                 [&](const auto& declared) { return records::encode(*declared, box_); });
  add_difference(
      batch, before.listings, candidate.listings, [](const auto& key) { return records::key(key); },
      [](const auto& listed) { return records::encode(*listed); });
  add_content_difference(batch, before, candidate);
  batch[std::string{records::generation_key}] = records::encode_manifest(candidate);
  if (auto problem = authority_->write(batch))
    return *problem;

  // What this write has not touched was read back by an earlier one.
  key_set changed;
  for (const auto& [key, value] : batch)
    changed.insert(changed.end(), key);
  const auto written =
      read_snapshot(before, changed, [&](const listing_key& key, const auto& digests) {
        return changed.contains(records::key(key)) && !candidate.damaged.contains(key.server)
                   ? nullptr
                   : std::make_shared<const listing>(listing{.digests = digests});
      });
  if (!written)
    return written.error();
  if (auto damage = damage_of(*written))
    return failure{failure_code::reingestion_unreconciled,
                   "The store did not give back what was written to it; check its disk", true};
  return written->stamp;
}

outcome<snapshot> catalog_store::read_snapshot(const snapshot& before, const key_set& changed,
                                               const listing_source& known) const {
  const auto record = records_.get(records::generation_key);
  if (!record)
    return unreadable(record.error().message);
  records::manifest manifest;
  try {
    manifest = records::decode_manifest(*record);
  } catch (const std::exception&) {
    return unreadable("its generation record is damaged");
  }
  snapshot catalog;
  if (auto problem = read_tables(before, changed, catalog))
    return *problem;
  for (const auto& [key, digests] : manifest.listings) {
    if (!catalog.servers.contains(key.server))
      return unreadable(fmt::format("the registration of {} is missing", printable(key.server)));
    auto listed = known(key, digests);
    const bool is_chosen = !listed;
    if (is_chosen)
      listed = read_listing(key);
    const bool is_whole = listed && listed->digests == digests;
    if (is_chosen && (!is_whole || has_damage(*listed)))
      catalog.damaged.insert(key.server);
    catalog.listings[key] =
        is_whole ? std::move(listed) : std::make_shared<const listing>(listing{.digests = digests});
  }
  catalog.stamp = stamp_of(catalog, manifest.number);
  if (catalog.stamp.digest != manifest.digest)
    return unreadable("its registrations do not match the digest of its generation");
  return catalog;
}

std::optional<failure> catalog_store::read_tables(const snapshot& before, const key_set& changed,
                                                  snapshot& catalog) const {
  std::optional<failure> problem;
  const auto read_each = [&](std::string_view prefix, const record_store::visitor& decode) {
    if (auto unread = read_table(records_, prefix, decode))
      problem = std::move(unread);
  };
  read_each(records::registration_prefix, [&](auto id, auto value) {
    const auto server = kept_or(before.servers, changed, records::registration_prefix, id, [&] {
      return std::make_shared<const registration>(records::decode_registration(value, box_));
    });
    catalog.servers.emplace(server->id, server);
  });
  read_each(records::prefix_owner_prefix,
            [&](auto prefix, auto owner) { catalog.prefix_owners.emplace(prefix, owner); });
  read_each(records::profile_prefix, [&](auto name, auto value) {
    catalog.profiles.emplace(
        name, kept_or(before.profiles, changed, records::profile_prefix, name, [&] {
          return std::make_shared<const profile>(records::decode_profile(value));
        }));
  });
  read_each(records::approved_prefix, [&](auto server, auto value) {
    catalog.approved.emplace(server, records::decode_approved(value));
  });
  read_each(records::widget_prefix, [&](auto name, auto value) {
    catalog.widgets.emplace(name, records::decode_widget(value));
  });
  read_each(records::token_prefix, [&](auto name, auto value) {
    catalog.tokens.emplace(name, records::decode_token(value));
  });
  return problem;
}

/// Null if its record is missing or damaged. Content that fails its hash is left out.
listing_ptr catalog_store::read_listing(const listing_key& key) const {
  const auto record = records_.get(records::key(key));
  if (!record)
    return nullptr;
  listing listed;
  try {
    listed = records::decode_listing(*record);
  } catch (const std::exception&) {
    return nullptr;
  }
  for (auto& components : listed.components.values)
    for (auto& part : components)
      if (auto content = records_.get(records::key(records::content_prefix, part.digest));
          content && sha256(*content) == part.digest)
        part.content = bytes{std::move(*content)};
  return seal(std::move(listed));
}

} // namespace fleetgate
