#include "adapters/history/history_store.hpp"

#include "adapters/history/region_record.hpp"
#include "messages/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

namespace fleetgate {
namespace {

constexpr std::string_view history_format = "1";
constexpr const char* history_format_key = "format";
constexpr const char* start_key = "start";
/// Both are followed by the time at which a version begins, a space, and its region's name. The
/// index has the time at which it ends and its size, so that a start need not read the regions.
constexpr std::string_view region_prefix = "region/";
constexpr std::string_view index_prefix = "index/";

failure damaged_history() {
  return {failure_code::store_unavailable, "a record of it is damaged"};
}

} // namespace

std::string history_store::version::key(std::string_view prefix) const {
  return fmt::format("{}{:016} {}", prefix, begins, name);
}

std::string history_store::version::patch_key() const {
  // A name may begin with another, but holds no NUL.
  return key("patch/") + '\0';
}

void history_store::version::note_in(record_batch& batch) const {
  batch[key(index_prefix)] = fmt::format("{} {}", ends, bytes);
}

outcome<history_store> history_store::open(const std::filesystem::path& directory,
                                           history_retention keeps) {
  auto records = record_store::open(directory, history_format);
  if (!records)
    return records.error();
  history_store store{std::move(*records), keeps};
  if (auto problem = store.read_index())
    return *problem;
  return store;
}

std::optional<failure> history_store::read_index() {
  current_.clear();
  ended_.clear();
  ended_bytes_ = 0;
  const auto start = records_.get(start_key);
  start_ = start ? to_number<wall_ms>(*start).value_or(0) : 0;
  bool is_whole = true;
  const auto problem =
      records_.scan(index_prefix, [&](std::string_view key, std::string_view value) {
        version kept{std::string{key.substr(key.find(' ') + 1)}};
        is_whole =
            is_whole &&
            std::istringstream{fmt::format("{} {}", key.substr(index_prefix.size(), 16), value)} >>
                kept.begins >> kept.ends >> kept.bytes;
        last_time_ = std::max(last_time_, kept.begins);
        if (kept.ends == version{}.ends) {
          current_[kept.name] = kept;
        } else {
          ended_bytes_ += kept.bytes;
          ended_.push_back(std::move(kept));
        }
      });
  std::ranges::stable_sort(ended_, {}, &version::ends);
  return is_whole ? problem : damaged_history();
}

std::optional<failure> history_store::add(std::span<const region_changed> changes, wall_ms time) {
  // A change in the same millisecond as the last has the same key.
  if (!changes.empty() && changes.front().time <= last_time_)
    forget_reads();
  record_batch batch;
  const auto start_before = start_;
  for (const auto& change : changes)
    append(change, batch);
  prune(time, batch);
  if (start_ != start_before) {
    batch[history_format_key] = std::string{history_format};
    batch[start_key] = std::to_string(start_);
  }
  auto problem = batch.empty() ? std::nullopt : records_.write(batch);
  if (problem)
    static_cast<void>(read_index());
  return problem;
}

void history_store::append(const region_changed& change, record_batch& batch) {
  const auto& name = change.current.name;
  last_time_ = std::max(last_time_, change.time);
  start_ = start_ != 0 ? start_ : last_time_;
  if (change.current.content && add_patch(change.current, batch))
    return;
  version next{name, last_time_};
  if (auto before = current_.extract(name); before && before.mapped().begins < next.begins) {
    auto& ended = ended_.emplace_back(std::move(before.mapped()));
    ended.ends = next.begins;
    ended.content = nullptr;
    ended.note_in(batch);
    ended_bytes_ += ended.bytes;
  }
  // These replace a version that began in the same millisecond.
  batch[next.key(region_prefix)] = batch[next.key(index_prefix)] = std::nullopt;
  if (!change.current.content)
    return;
  auto record = records::encode_region(change.current);
  next.bytes = next.room = record.size();
  next.content = change.current.content;
  batch[next.key(region_prefix)] = std::move(record);
  next.note_in(batch);
  current_[name] = std::move(next);
}

bool history_store::add_patch(const region_state& next, record_batch& batch) {
  const auto found = current_.find(next.name);
  if (found == current_.end() || !found->second.content || found->second.begins == last_time_)
    return false;
  auto& base = found->second;
  auto patch = records::encode_region(next, *base.content);
  if (patch.size() > base.room / 2 || base.begins < last_time_ - (keeps_.age.count() / 4))
    return false;
  base.room -= patch.size();
  base.bytes += patch.size();
  base.note_in(batch);
  batch[fmt::format("{}{:016}", base.patch_key(), last_time_)] = std::move(patch);
  return true;
}

void history_store::prune(wall_ms time, record_batch& batch) {
  for (; !ended_.empty() &&
         (ended_.front().ends < time - keeps_.age.count() || ended_bytes_ > keeps_.bytes);
       ended_.pop_front()) {
    const auto& oldest = ended_.front();
    batch[oldest.key(region_prefix)] = batch[oldest.key(index_prefix)] = std::nullopt;
    const auto patches = oldest.patch_key();
    for (auto added = batch.lower_bound(patches);
         added != batch.end() && added->first.starts_with(patches); ++added)
      added->second.reset();
    static_cast<void>(
        records_.scan(patches, [&](auto key, auto) { batch[std::string{key}].reset(); }));
    ended_bytes_ -= oldest.bytes;
    start_ = std::max(start_, oldest.ends);
  }
}

outcome<std::vector<region_state>> history_store::regions_at(wall_ms time) {
  if (time < start_)
    return failure{failure_code::not_found,
                   fmt::format("The graph's history begins at {}", to_timestamp(start_))};
  std::vector<const version*> wanted;
  const auto consider = [&](const version& kept) {
    if (kept.begins <= time && time < kept.ends)
      wanted.push_back(&kept);
  };
  std::ranges::for_each(ended_, consider);
  for (const auto& [name, kept] : current_)
    consider(kept);
  // A diff reads two times, and each has a version and a patch for each region.
  if (decoded_.size() > 4 * wanted.size())
    forget_reads();
  std::vector<region_state> regions;
  try {
    for (const auto* const kept : wanted)
      regions.push_back(read(*kept, time));
  } catch (const std::exception&) {
    return damaged_history();
  }
  return regions;
}

region_state history_store::read(const version& kept, wall_ms time) {
  auto& whole = decoded_[kept.key(region_prefix)];
  if (!whole.content) {
    const auto record = records_.get(kept.key(region_prefix));
    whole = records::decode_region(record ? *record : "");
  }
  const auto* latest = &whole;
  const auto problem =
      records_.walk(kept.patch_key(), fmt::format("{}{:016}", kept.patch_key(), time),
                    record_store::direction::backwards, [&](auto key, auto patch) {
                      auto& patched = decoded_[std::string{key}];
                      if (!patched.content)
                        patched = records::decode_region(patch, *whole.content);
                      latest = &patched;
                      return false;
                    });
  if (problem)
    throw std::runtime_error{problem->message};
  return *latest;
}

} // namespace fleetgate
