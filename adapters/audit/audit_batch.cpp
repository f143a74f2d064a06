#include "adapters/audit/audit_batch.hpp"

#include "messages/access.hpp"
#include "messages/text.hpp"
#include "messages/wire/raw_json.hpp"

#include <fmt/chrono.h>
#include <fmt/compile.h>

#include <algorithm>

namespace fleetgate {
namespace {

/// A quote inside a value is escaped, so no value can pass for a member.
std::string member(std::string_view name, const std::string& text) {
  return fmt::format(R"("{}":{})", name, raw::quote(is_utf8(text) ? text : printable(text)));
}

std::string write_form(const audit_entry& entry) {
  return fmt::format("{{{},{},{},{},{},{}{}}}",
                     member("kind", boost::describe::enum_to_string(entry.kind, "")),
                     member("principal", entry.principal), member("action", entry.action),
                     member("target", entry.target), member("server", entry.server),
                     member("outcome", entry.outcome),
                     entry.detail.empty() ? "" : "," + member("detail", entry.detail));
}

std::string write_record(std::uint64_t id, wall_time time, std::string_view form,
                         std::int64_t microseconds) {
  const auto whole = std::chrono::floor<seconds>(time);
  const bool is_call = form.starts_with(R"({"kind":"call")");
  return fmt::format(R"({{"id":{},"time":"{:%FT%T}.{:03}Z",{}{}}})", id,
                     fmt::gmtime(whole.time_since_epoch().count()), (time - whole).count(),
                     form.substr(1, form.size() - 2),
                     is_call ? fmt::format(R"(,"duration_us":{})", microseconds) : "");
}

std::string_view take_until(std::string_view& text, char end) {
  const auto part = text.substr(0, text.find(end));
  text.remove_prefix(std::min(part.size() + 1, text.size()));
  return part;
}

/// Up to the next empty line, or the end.
std::vector<std::string_view> take_lines(std::string_view& text) {
  std::vector<std::string_view> lines;
  for (std::string_view line; !(line = take_until(text, '\n')).empty();)
    lines.push_back(line);
  return lines;
}

std::int64_t take_number(std::string_view& text, char end = ' ') {
  return to_number<std::int64_t>(take_until(text, end)).value_or(0);
}

} // namespace

std::size_t audit_batch::form_hash::operator()(const audit_entry& entry) const {
  const std::hash<std::string> hash;
  return hash(entry.principal) ^ (3 * hash(entry.target));
}

void audit_batch::add(audit_entry&& entry, wall_time time) {
  const auto microseconds = std::exchange(entry.microseconds, 0);
  rows_.push_back(
      {forms_.try_emplace(std::move(entry), forms_.size()).first->second, time, microseconds});
}

void audit_batch::add_first(audit_entry entry) {
  add(std::move(entry), rows_.empty() ? wall_now() : rows_.front().time);
  std::ranges::rotate(rows_, rows_.end() - 1);
}

std::string audit_batch::encode() const {
  std::vector<std::string> forms(forms_.size());
  for (const auto& [entry, number] : forms_)
    forms[number] = write_form(entry);
  const auto newest = rows_.back().time;
  fmt::memory_buffer out;
  fmt::format_to(fmt::appender{out}, "{}\n{}\n\n", newest.time_since_epoch().count(),
                 fmt::join(forms, "\n"));
  for (const auto& [form, time, microseconds] : rows_)
    fmt::format_to(fmt::appender{out}, FMT_COMPILE("{} {} {}\n"), form, (newest - time).count(),
                   microseconds);
  return fmt::to_string(out);
}

wall_time newest_time_in(std::string_view batch) {
  return wall_time{milliseconds{take_number(batch, '\n')}};
}

batch_reader::batch_reader(const audit_query& query, wall_time oldest_kept)
  : target_(query.target), after_(query.after),
    since_(std::max(oldest_kept, wall_time{milliseconds{query.since}})) {
  const std::string kind = query.kind ? boost::describe::enum_to_string(*query.kind, "") : "";
  for (const auto& [name, value] : {std::pair{"kind", kind},
                                    {"principal", query.principal},
                                    {"server", query.server},
                                    {"outcome", query.outcome}})
    if (!value.empty())
      members_.push_back(member(name, value));
}

bool batch_reader::matches(std::string_view form) const {
  const auto is_there = [&](const std::string& wanted) {
    return form.find(wanted) != std::string_view::npos;
  };
  return std::ranges::all_of(members_, is_there) &&
         (target_.empty() || glob_matches(target_, raw::text(raw::find(form, "target"))));
}

void batch_reader::read(std::string_view batch, std::uint64_t last_id,
                        const std::function<bool(std::uint64_t, std::string)>& take) const {
  const wall_time newest{milliseconds{take_number(batch, '\n')}};
  auto forms = take_lines(batch);
  std::ranges::replace_if(
      forms, [&](std::string_view form) { return !matches(form); }, std::string_view{});
  if (newest < since_ || std::ranges::all_of(forms, &std::string_view::empty))
    return;
  const auto rows = take_lines(batch);
  for (std::size_t step = 0; step < rows.size(); ++step) {
    const auto index = after_ ? step : rows.size() - 1 - step;
    const auto id = last_id - (rows.size() - 1 - index);
    auto row = rows[index];
    const auto number = static_cast<std::size_t>(take_number(row));
    if (number >= forms.size() || forms[number].empty() || id <= after_.value_or(0))
      continue;
    const auto time = newest - milliseconds{take_number(row)};
    if (time >= since_ && !take(id, write_record(id, time, forms[number], take_number(row))))
      return;
  }
}

} // namespace fleetgate
