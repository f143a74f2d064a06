#include "adapters/cluster/catalog_log.hpp"

#include "adapters/cluster/keys.hpp"
#include "adapters/cluster/lineage.hpp"
#include "adapters/io/private_loop.hpp"
#include "adapters/store/record_pack.hpp"
#include "adapters/store/records.hpp"
#include "adapters/system/random.hpp"
#include "messages/encoding.hpp"
#include "messages/own_json.hpp"

#include <boost/json.hpp>
#include <fmt/format.h>

#include <algorithm>

namespace fleetgate::cluster {
namespace {

struct pack_name {
  std::string id;
  std::size_t parts = 0;

  bool operator==(const pack_name&) const = default;
};

/// The first pack holds all records, and each later one what a commit changed.
struct log_head {
  /// Counts the logs, so that all packs of the earlier ones are one range of keys.
  std::uint64_t epoch = 0;
  std::vector<pack_name> packs;
};

std::string packs_of(std::uint64_t epoch) {
  return fmt::format("{}{:020}/", keys::packs, epoch);
}

std::string part_key(std::uint64_t epoch, const pack_name& pack, std::size_t part) {
  return fmt::format("{}{}/{}", packs_of(epoch), pack.id, part);
}

failure unreadable_log(std::string_view cause) {
  return {failure_code::store_unavailable,
          fmt::format("cannot read the catalog in etcd: {}", cause)};
}

class catalog_log final : public record_authority {
public:
  catalog_log(etcd::access to, record_store mirror, secret_box box)
    : store_(loop_.io(), std::move(to)), mirror_(std::move(mirror)), box_(std::move(box)) {}

  [[nodiscard]] const record_store& copy() const override { return mirror_; }
  [[nodiscard]] bool is_shared() const override { return true; }

  outcome<key_set> catch_up() override {
    // A pack can go between the reading of the head and its own, as a new log begins.
    for (std::int64_t tried = 0;;) {
      const auto found = get(std::string{keys::head});
      if (!found)
        return found.error();
      if (!found->value) {
        const auto problem = check_descent({});
        return problem ? outcome<key_set>{*problem} : key_set{};
      }
      auto changed = follow(*found);
      if (changed || changed.error().retryable ||
          std::exchange(tried, found->revision) == found->revision)
        return changed;
    }
  }

  std::optional<failure> write(const record_batch& changes) override {
    auto batch = changes;
    batch[std::string{lineage::key}] =
        own_lineage().value_or(lineage{writer_}).followed_by(writer_).encode();
    auto next = head_;
    const bool begins_log = next.packs.empty() || next.packs.size() >= limits::etcd_log_packs;
    const auto packed = begins_log ? pack_all_with(batch) : pack_records(batch);
    if (!packed)
      return packed.error();
    if (begins_log)
      next = {head_.epoch + 1};
    auto& pack = next.packs.emplace_back(pack_name{to_hex(random_bytes(12))});
    const auto sealed = box_.seal(secret{*packed}, pack.id);
    pack.parts = (sealed.size() + limits::etcd_value_bytes - 1) / limits::etcd_value_bytes;

    for (std::size_t part = 0; part < pack.parts; ++part) {
      etcd::transaction step{std::string{keys::head}, head_revision_};
      step.writes.push_back(
          {part_key(next.epoch, pack, part),
           sealed.substr(part * limits::etcd_value_bytes, limits::etcd_value_bytes)});
      if (part + 1 == pack.parts) {
        step.writes.push_back({step.guard, encode(next)});
        if (begins_log)
          step.deletes.emplace(keys::packs, packs_of(next.epoch));
      }
      if (auto problem = commit(step, pack))
        return problem;
    }
    if (auto problem = mirror_.write(batch))
      return problem;
    head_ = std::move(next);
    return std::nullopt;
  }

  outcome<record_batch> read_all() override {
    auto all = mirror_.read_all();
    auto logins = loop_.await<outcome<etcd::entry_list>>(
        [&](auto done) { store_.list(std::string{keys::credentials}, done); });
    if (!all || !logins)
      return all ? logins.error() : all.error();
    for (auto& login : logins->entries)
      (*all)[login.key.substr(keys::watched.size())] = std::move(login.value);
    return all;
  }

private:
  outcome<etcd::entry> get(const std::string& key) {
    auto found = loop_.await<outcome<etcd::entry_list>>([&](auto done) { store_.get(key, done); });
    if (!found)
      return found.error();
    return found->entries.empty() ? etcd::entry{key} : std::move(found->entries.front());
  }

  std::optional<failure> commit(const etcd::transaction& step, const pack_name& pack) {
    const auto given =
        loop_.await<outcome<etcd::verdict>>([&](auto done) { store_.commit(step, done); });
    if (!given)
      return failure{given.error().code,
                     given.error().message + "; the change may or may not have been made",
                     given.error().retryable};
    if (given->succeeded)
      return std::nullopt;
    // The answer to an earlier attempt may have been lost.
    if (const auto found = decode(given->found.value.value_or(""));
        found && std::ranges::count(found->packs, pack) > 0)
      return std::nullopt;
    return failure{failure_code::catalog_generation_stale, "Another node has committed", true};
  }

  [[nodiscard]] std::optional<lineage> own_lineage() const {
    const auto record = mirror_.get(lineage::key);
    return record ? std::optional{lineage::decode(*record)} : std::nullopt;
  }

  /// The mirror may be the last copy of the catalog, so only its own future replaces it.
  [[nodiscard]] std::optional<failure> check_descent(const record_batch& found) const {
    const auto own = own_lineage();
    const auto record = found.find(std::string{lineage::key});
    if (!own || (record != found.end() && lineage::decode(record->second.value()).continues(*own)))
      return std::nullopt;
    return unreadable_log(
        R"(it lacks changes that this node has in "mirror", so etcd has lost data; )"
        "see the manual's page on clusters");
  }

  outcome<key_set> follow(const etcd::entry& found) {
    auto head = decode(found.value.value());
    if (!head)
      return head.error();
    const auto known = static_cast<std::size_t>(
        std::ranges::mismatch(head->packs, head_.packs).in1 - head->packs.begin());
    const auto first = known == head_.packs.size() ? known : 0;
    record_batch changes;
    for (auto index = first; index < head->packs.size(); ++index) {
      auto records = read_pack(head->epoch, head->packs[index]);
      if (!records)
        return records.error();
      records->merge(changes);
      changes = std::move(*records);
    }
    if (auto problem = first == 0 ? check_descent(changes) : std::nullopt)
      return *problem;
    if (auto problem = first == 0 ? reduce_to_difference(changes) : std::nullopt)
      return *problem;
    if (auto problem = changes.empty() ? std::nullopt : mirror_.write(changes))
      return *problem;
    head_ = std::move(*head);
    head_revision_ = found.revision;
    key_set changed;
    for (const auto& [key, value] : changes)
      changed.insert(changed.end(), key);
    return changed;
  }

  outcome<record_batch> read_pack(std::uint64_t epoch, const pack_name& pack) {
    std::string sealed;
    for (std::size_t part = 0; part < pack.parts; ++part) {
      const auto found = get(part_key(epoch, pack, part));
      if (!found)
        return found.error();
      sealed += found->value.value_or("");
    }
    const auto packed = box_.open(sealed, pack.id);
    auto records = packed ? unpack_records(packed->reveal()) : std::nullopt;
    if (!records)
      return unreadable_log("a part of it is missing or damaged");
    return std::move(*records);
  }

  /// Turns all the records that there should be into the writes that the mirror needs.
  [[nodiscard]] std::optional<failure> reduce_to_difference(record_batch& records) const {
    std::erase_if(records, [](const auto& record) { return !record.second; });
    return mirror_.scan("", [&](std::string_view key, std::string_view value) {
      if (const auto [wanted, goes] = records.emplace(key, std::nullopt);
          !goes && wanted->second == value)
        records.erase(wanted);
    });
  }

  [[nodiscard]] outcome<std::string> pack_all_with(record_batch batch) const {
    auto all = mirror_.read_all();
    if (!all)
      return all.error();
    batch.merge(*all);
    std::erase_if(batch, [](const auto& record) { return !record.second; });
    return pack_records(batch);
  }

  [[nodiscard]] std::string encode(const log_head& head) const {
    boost::json::array packs;
    for (const auto& [id, parts] : head.packs)
      packs.emplace_back(boost::json::object{{"id", id}, {"parts", parts}});
    const boost::json::object record{{"epoch", head.epoch}, {"packs", std::move(packs)}};
    return fmt::format("{} {}", records::format_version,
                       box_.seal(secret{serialize(record)}, keys::head));
  }

  [[nodiscard]] outcome<log_head> decode(std::string_view value) const {
    const auto format = value.substr(0, value.find(' '));
    if (format != records::format_version)
      return unknown_format(format, records::format_version);
    const auto opened =
        box_.open(value.substr(std::min(format.size() + 1, value.size())), keys::head);
    if (!opened)
      return unreadable_log(
          "the cluster has another secret key; point FLEETGATE_SECRET_KEY_FILE at that one");
    const auto record = parse_own_json(opened->reveal());
    log_head head{record.at("epoch").to_number<std::uint64_t>()};
    for (const auto& pack : record.at("packs").as_array())
      head.packs.push_back({string_member(pack, "id"), pack.at("parts").to_number<std::size_t>()});
    return head;
  }

  std::string writer_ = to_hex(random_bytes(8));
  private_loop loop_;
  etcd::client store_;
  record_store mirror_;
  secret_box box_;
  /// What the mirror holds. It is empty at the start, so that the mirror is then compared with all.
  log_head head_;
  /// As of the last `catch_up`, so a write must follow one.
  std::int64_t head_revision_ = 0;
};

} // namespace

std::shared_ptr<record_authority> open_catalog_log(etcd::access to, record_store mirror,
                                                   secret_box box) {
  return std::make_shared<catalog_log>(std::move(to), std::move(mirror), std::move(box));
}

} // namespace fleetgate::cluster
