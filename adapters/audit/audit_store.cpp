#include "adapters/audit/audit_store.hpp"

#include "messages/access.hpp"
#include "messages/text.hpp"
#include "messages/wire/raw_json.hpp"

#include <fmt/chrono.h>
#include <fmt/compile.h>

#include <algorithm>
#include <cstring>

namespace fleetgate {
namespace {

using std::chrono::system_clock;

constexpr std::string_view format_version = "1";
constexpr std::string_view batch_prefix = "records/";

/// A batch stands under the id of its last record.
std::string batch_key(std::uint64_t id) {
  return fmt::format("{}{:020}", batch_prefix, id);
}

/// In a form that sorts as the times do.
std::string time_text(system_clock::time_point time) {
  const auto whole = std::chrono::floor<seconds>(time);
  return fmt::format("{:%FT%T}.{:03}Z", fmt::gmtime(system_clock::to_time_t(whole)),
                     (time - whole) / milliseconds{1});
}

void append_member(std::string& out, std::string_view name, std::string_view text) {
  const auto is_plain = [](char character) {
    return character >= ' ' && character <= '~' && character != '"' && character != '\\';
  };
  out.append(",\"").append(name).append("\":");
  if (std::ranges::all_of(text, is_plain))
    out.append("\"").append(text).append("\"");
  else
    out += raw::quote(is_utf8(text) ? std::string{text} : printable(text));
}

std::string write_lines(std::span<const timed_entry> entries, std::uint64_t& last_id) {
  std::string out;
  std::string time;
  for (std::int64_t shown_ms = -1; const auto& [when, entry] : entries) {
    if (const auto ms = when.time_since_epoch() / milliseconds{1};
        std::exchange(shown_ms, ms) != ms)
      time = time_text(when);
    out += fmt::format(FMT_COMPILE(R"({{"id":{},"time":"{}")"), ++last_id, time);
    append_member(out, "kind", boost::describe::enum_to_string(entry.kind, ""));
    append_member(out, "principal", entry.principal);
    append_member(out, "action", entry.action);
    append_member(out, "target", entry.target);
    append_member(out, "server", entry.server);
    append_member(out, "outcome", entry.outcome);
    if (entry.kind == audit_kind::call)
      out += fmt::format(FMT_COMPILE(R"(,"duration_us":{})"), entry.microseconds);
    if (!entry.detail.empty())
      append_member(out, "detail", entry.detail);
    out += "}\n";
  }
  return out;
}

std::vector<std::string_view> lines_of(std::string_view batch) {
  std::vector<std::string_view> lines;
  for (std::size_t end = 0; (end = batch.find('\n')) != std::string_view::npos;
       batch.remove_prefix(end + 1))
    lines.push_back(batch.substr(0, end));
  return lines;
}

std::string newest_time_in(std::string_view batch) {
  return raw::text(raw::find(batch.substr(batch.rfind('\n', batch.size() - 2) + 1), "time"));
}

class record_filter {
public:
  record_filter(const audit_query& query, system_clock::time_point oldest_kept)
    : target_(query.target),
      since_(
          time_text(std::max(oldest_kept, system_clock::time_point{milliseconds{query.since}}))) {
    const std::string kind = query.kind ? boost::describe::enum_to_string(*query.kind, "") : "";
    for (const auto& [name, value] : {std::pair{"kind", kind},
                                      {"principal", query.principal},
                                      {"server", query.server},
                                      {"outcome", query.outcome}})
      if (!value.empty())
        append_member(needles_.emplace_back(), name, value);
  }

  [[nodiscard]] const std::string& since() const { return since_; }

  /// A quote inside a value is escaped, so no value can pass for a member. This also serves to
  /// skip a whole batch.
  [[nodiscard]] bool has_members(std::string_view text) const {
    return std::ranges::all_of(needles_, [&](const std::string& needle) {
      return memmem(text.begin(), text.size(), needle.data(), needle.size()) != nullptr;
    });
  }

  [[nodiscard]] bool takes(std::string_view line) const {
    if (!has_members(line))
      return false;
    const auto members = raw::members(line);
    return raw::text(raw::find(members, "time")) >= since_ &&
           (target_.empty() || glob_matches(target_, raw::text(raw::find(members, "target"))));
  }

private:
  std::vector<std::string> needles_;
  std::string target_;
  std::string since_;
};

std::uint64_t id_of(std::string_view line) {
  return to_number<std::uint64_t>(raw::find(line, "id")).value_or(0);
}

} // namespace

outcome<audit_store> audit_store::open(const std::filesystem::path& directory,
                                       audit_retention keep) {
  auto records = record_store::open(directory);
  if (!records)
    return records.error();
  if (const auto format = records->get("format"); format && *format != format_version)
    return failure{failure_code::store_unavailable,
                   fmt::format("the audit log's format is {}, and this Fleetgate knows only {}",
                               printable(*format, 20), format_version)};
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

std::optional<failure> audit_store::append(std::span<const timed_entry> entries, std::uint64_t lost,
                                           bool is_last) {
  auto sums = read_totals();
  if (!sums)
    return sums.error();
  record_batch batch{{"format", std::string{format_version}},
                     {"open", is_last ? std::nullopt : std::optional<std::string>{""}}};
  if (auto lines = write_lines(entries, sums->last_id); !lines.empty()) {
    sums->bytes += lines.size();
    batch[batch_key(sums->last_id)] = std::move(lines);
  }
  const auto too_old = time_text(system_clock::now() - keep_.age);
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
  const record_filter filter{query, system_clock::now() - keep_.age};
  audit_report report{.next = sums->last_id, .lost = sums->lost};
  std::size_t size = 0;
  const auto has_room = [&] {
    return report.records.size() < query.limit && size < limits::audit_page_bytes;
  };
  const auto take_from = [&](std::string_view key, std::string_view batch) {
    if (key > batch_key(sums->last_id) || (!query.after && newest_time_in(batch) < filter.since()))
      return false;
    auto lines = lines_of(filter.has_members(batch) ? batch : "");
    if (!query.after)
      std::ranges::reverse(lines);
    for (const auto line : lines)
      if (has_room() && filter.takes(line) && id_of(line) > query.after.value_or(0))
        size += report.records.emplace_back(line).size();
    return has_room();
  };
  using enum record_store::direction;
  if (auto problem =
          query.after
              ? records_.walk(batch_prefix, batch_key(*query.after + 1), forwards, take_from)
              : records_.walk(batch_prefix, batch_key(sums->last_id), backwards, take_from))
    return *problem;
  if (!query.after)
    std::ranges::reverse(report.records);
  else if (!has_room())
    report.next = id_of(report.records.back());
  return report;
}

} // namespace fleetgate
