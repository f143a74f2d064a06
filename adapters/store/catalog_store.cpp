#include "adapters/store/catalog_store.hpp"

#include "adapters/store/records.hpp"
#include "messages/actor.hpp"
#include "messages/catalog_messages.hpp"
#include "messages/control_messages.hpp"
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

class store_writer : public actor<store_writer, store_handle> {
public:
  store_writer(birth origin, catalog_store store) : actor(origin), store_(std::move(store)) {}

  void on(const commit& order) {
    if (auto written = store_.write(*order.candidate, order.stored.get()))
      tell(order.supervisor, commit_acknowledged{order.ticket, std::move(*written)});
    else
      tell(order.supervisor, commit_failed{order.ticket, written.error()});
  }

  void on(const read_store& order) {
    if (const auto problem = store_.check_files())
      return turn_down(order, *problem);
    const auto stored = store_.read();
    const auto problem = stored ? damage_of(**stored) : stored.error();
    tell(order.from, problem ? control_reply{*problem} : control_reply{catalog_report{*stored}});
  }

  static void turn_down(const read_store& order, const failure& problem) {
    tell(order.from, control_reply{problem});
  }

  static void turn_down(const commit& order, const failure& problem) {
    tell(order.supervisor, commit_failed{order.ticket, problem});
  }

private:
  catalog_store store_;
};

} // namespace

outcome<catalog_store> catalog_store::open(record_store records, secret_box box) {
  bool is_empty = !records.get(records::format_key);
  if (is_empty)
    if (auto problem = records.scan("", [&](auto, auto) { is_empty = false; }))
      return *problem;
  if (is_empty) {
    snapshot nothing;
    nothing.stamp = stamp_of(nothing, 0);
    if (auto problem = records.write({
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
    return unreadable(fmt::format("its format is {}, and this Fleetgate knows only {}; upgrade it",
                                  printable(*format, 20), records::format_version));
  const auto check = records.get(records::key_check_key);
  if (!check || !box.open(*check, records::key_check_key))
    return unreadable("its secrets were encrypted with another key; point "
                      "FLEETGATE_SECRET_KEY_FILE at that one");
  return catalog_store{std::move(records), std::move(box)};
}

outcome<snapshot_ptr> catalog_store::read() const {
  auto catalog = read_snapshot({}, [](const listing_key&) { return true; });
  if (!catalog)
    return catalog.error();
  // These can be large, and are no part of what a write must read back.
  if (auto problem = read_table(records_, records::inventory_prefix, [&](auto file, auto value) {
        catalog->inventories.emplace(file, records::decode_inventory(value, box_));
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
  if (auto problem = records_.write(batch))
    return *problem;

  // What this write has not touched was read back by an earlier one.
  auto untouched = candidate.servers;
  std::erase_if(untouched, [&](const auto& server) { return differs(before.servers, server); });
  const auto written = read_snapshot(untouched, [&](const listing_key& key) {
    return batch.contains(records::key(key)) && !candidate.damaged.contains(key.server);
  });
  if (!written)
    return written.error();
  if (auto damage = damage_of(*written))
    return failure{failure_code::reingestion_unreconciled,
                   "The store did not give back what was written to it; check its disk", true};
  return written->stamp;
}

outcome<snapshot> catalog_store::read_snapshot(const registration_table& known,
                                               const listing_filter& verifies) const {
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
  if (auto problem = read_tables(known, catalog))
    return *problem;
  for (const auto& [key, digests] : manifest.listings) {
    if (!catalog.servers.contains(key.server))
      return unreadable(fmt::format("the registration of {} is missing", printable(key.server)));
    const bool is_chosen = verifies(key);
    auto listed = is_chosen ? read_listing(key) : nullptr;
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

std::optional<failure> catalog_store::read_tables(const registration_table& known,
                                                  snapshot& catalog) const {
  std::optional<failure> problem;
  const auto read_each = [&](std::string_view prefix, const record_store::visitor& decode) {
    if (auto unread = read_table(records_, prefix, decode))
      problem = std::move(unread);
  };
  read_each(records::registration_prefix, [&](auto id, auto value) {
    const auto found = known.find(std::string{id});
    const auto server =
        found != known.end()
            ? found->second
            : std::make_shared<const registration>(records::decode_registration(value, box_));
    catalog.servers.emplace(server->id, server);
  });
  read_each(records::prefix_owner_prefix,
            [&](auto prefix, auto owner) { catalog.prefix_owners.emplace(prefix, owner); });
  read_each(records::profile_prefix, [&](auto name, auto value) {
    catalog.profiles.emplace(name, std::make_shared<const profile>(records::decode_profile(value)));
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

store_handle spawn_store(loop& home, catalog_store store) {
  return spawn<store_writer>(home, std::move(store));
}

} // namespace fleetgate
