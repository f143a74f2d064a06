#include "adapters/audit/audit_store.hpp"

#include "messages/text.hpp"
#include "messages/wire/raw_json.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace fleetgate {
namespace {

constexpr std::string_view format_version = "1";
constexpr std::string_view batch_prefix = "records/";

/// A batch stands under the id of its last record.
std::string batch_key(std::uint64_t id) {
  return fmt::format("{}{:020}", batch_prefix, id);
}

} // namespace

outcome<audit_store> audit_store::open(const std::filesystem::path& directory,
                                       audit_retention keep) {
  auto records = record_store::open(directory, format_version);
  if (!records)
    return records.error();
  audit_store store{std::move(*records), keep};
  store.was_cut_off_ = store.records_.get("open").has_value();
  store.oldest_key_ = batch_key(0);
  return store;
}

outcome<audit_store::totals> audit_store::read_totals() const {
  const auto record = records_.get("totals");
  if (!record)
    return record.error().code == failure_code::not_found ? outcome<totals>{totals{}}
                                                          : record.error();
  const auto number = [&](std::string_view name) {
    return to_number<std::uint64_t>(raw::find(*record, name)).value_or(0);
  };
  return totals{number("last_id"), number("bytes"), number("lost")};
}

std::optional<failure> audit_store::append(const audit_batch& entries, std::uint64_t lost,
                                           bool is_last) {
  auto sums = read_totals();
  if (!sums)
    return sums.error();
  record_batch batch{{"format", std::string{format_version}},
                     {"open", is_last ? std::nullopt : std::optional<std::string>{""}}};
  if (entries.size() > 0) {
    auto lines = entries.encode();
    sums->last_id += entries.size();
    sums->bytes += lines.size();
    batch[batch_key(sums->last_id)] = std::move(lines);
  }
  const auto too_old = wall_now() - keep_.age;
  auto oldest_key = oldest_key_;
  auto problem = records_.walk(batch_prefix, oldest_key_, record_store::direction::forwards,
                               [&](std::string_view key, std::string_view lines) {
                                 oldest_key = key;
                                 const bool goes =
                                     sums->bytes > keep_.bytes || newest_time_in(lines) < too_old;
                                 if (goes) {
                                   sums->bytes -= lines.size();
                                   batch.emplace(key, std::nullopt);
                                 }
                                 return goes;
                               });
  batch["totals"] = fmt::format(R"({{"last_id":{},"bytes":{},"lost":{}}})", sums->last_id,
                                sums->bytes, sums->lost + lost);
  if (!problem)
    problem = records_.write(batch);
  if (!problem)
    oldest_key_ = std::move(oldest_key);
  return problem;
}

outcome<audit_report> audit_store::search(const audit_query& query) const {
  const auto sums = read_totals();
  if (!sums)
    return sums.error();
  const batch_reader reader{query, wall_now() - keep_.age};
  audit_report report{.next = sums->last_id, .lost = sums->lost};
  std::size_t size = 0;
  bool has_room = true;
  const auto take = [&](std::uint64_t id, std::string record) {
    size += report.records.emplace_back(std::move(record)).size();
    has_room = report.records.size() < query.limit && size < limits::audit_page_bytes;
    if (query.after && !has_room)
      report.next = id;
    return has_room;
  };
  const auto take_from = [&](std::string_view key, std::string_view batch) {
    const auto last_id = to_number<std::uint64_t>(key.substr(batch_prefix.size())).value_or(0);
    if (last_id > sums->last_id || (!query.after && newest_time_in(batch) < reader.since()))
      return false;
    reader.read(batch, last_id, take);
    return has_room;
  };
  using enum record_store::direction;
  if (auto problem =
          query.after
              ? records_.walk(batch_prefix, batch_key(*query.after + 1), forwards, take_from)
              : records_.walk(batch_prefix, batch_key(sums->last_id), backwards, take_from))
    return *problem;
  if (!query.after)
    std::ranges::reverse(report.records);

  return report;
}

} // namespace fleetgate
