#include "actors/session/outbox.hpp"

#include "messages/limits.hpp"
#include "messages/text.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace fleetgate {
namespace {

/// Drops the oldest events beyond the limits, but never the newest.
void trim(std::vector<to_client>& events) {
  auto first = events.end() - 1;
  for (std::size_t kept_bytes = 0; first != events.begin(); --first) {
    kept_bytes += (first - 1)->text.size();
    if (kept_bytes > limits::kept_event_bytes ||
        std::cmp_greater_equal(events.end() - first, limits::kept_events))
      break;
  }
  events.erase(events.begin(), first);
}

} // namespace

std::vector<delivery> outbox::send(const exchange& to, to_client message, time_point now) {
  const auto number = message.exchange;
  auto& kept = streams_.try_emplace(number, stream{to}).first->second;
  const bool is_last = message.last;
  // A large answer is not worth its memory for the small chance that it broke on its way.
  const bool is_worth_keeping =
      !is_last || !kept.reader.client || message.text.size() <= limits::kept_event_bytes;
  kept.events.push_back(std::move(message));
  ++kept.added;
  trim(kept.events);
  std::vector<delivery> deliveries;
  send_unsent(number, kept, deliveries);
  if (!is_worth_keeping) {
    streams_.erase(number);
  } else if (is_last) {
    kept.ended = now;
    forget_oldest_ended(number);
  }
  return deliveries;
}

std::vector<delivery> outbox::open(const exchange& reader, std::string_view last_event) {
  const auto dash = last_event.find('-');
  const auto number = to_number<std::uint64_t>(last_event.substr(0, dash)).value_or(standing);
  if (number != standing && !streams_.contains(number))
    return {{reader.client, {.exchange = reader.number, .status = answer_status::bad_request}}};
  auto& kept = streams_[number];
  std::vector<delivery> deliveries;
  if (const auto earlier = std::exchange(kept.reader, reader); earlier.client)
    deliveries.push_back({earlier.client, {earlier.number}});
  if (const auto seen = to_number<std::uint64_t>(last_event.substr(dash + 1)))
    kept.sent = std::min(*seen, kept.added);
  if (kept.ended != never && kept.sent == kept.added)
    deliveries.push_back({std::exchange(kept.reader, {}).client, {reader.number}});
  else if (is_resumable_ && kept.sent == kept.added)
    deliveries.push_back({reader.client, {.exchange = reader.number, .last = false}});
  send_unsent(number, kept, deliveries);
  return deliveries;
}

void outbox::send_unsent(std::uint64_t number, stream& kept,
                         std::vector<delivery>& deliveries) const {
  if (!kept.reader.client)
    return;
  for (auto position = kept.added - kept.events.size(); const auto& event : kept.events) {
    if (++position <= kept.sent)
      continue;
    auto& message = deliveries.emplace_back(delivery{kept.reader.client, event}).message;
    message.exchange = kept.reader.number;
    if (is_resumable_)
      message.event = fmt::format("{}-{}", number, position);
    if (message.last)
      kept.reader = {};
  }
  kept.sent = kept.added;
  if (!is_resumable_)
    kept.events.clear();
}

bool outbox::on_dropped(std::uint64_t reader) {
  const auto found = std::ranges::find(
      streams_, reader, [](const auto& entry) { return entry.second.reader.number; });
  if (found != streams_.end())
    found->second.reader = {};
  return found != streams_.end();
}

time_point outbox::expire(time_point now) {
  auto next = never;
  std::erase_if(streams_, [&](const auto& entry) {
    if (entry.second.ended == never)
      return false;
    const auto due = entry.second.ended + limits::kept_stream_time;
    next = due > now ? std::min(next, due) : next;
    return due <= now;
  });
  return next;
}

void outbox::forget_oldest_ended(std::uint64_t newest) {
  std::vector<std::pair<time_point, std::uint64_t>> ended;
  for (const auto& [number, kept] : streams_)
    if (kept.ended != never && number != newest)
      ended.emplace_back(kept.ended, number);
  std::ranges::sort(ended, std::greater{});
  std::size_t count = 1;
  std::size_t kept_bytes = 0;
  for (const auto& [time, number] : ended) {
    auto with_this = kept_bytes;
    for (const auto& event : streams_.at(number).events)
      with_this += event.text.size();
    if (++count > limits::kept_streams || with_this > limits::kept_stream_bytes)
      streams_.erase(number);
    else
      kept_bytes = with_this;
  }
}

std::vector<delivery> outbox::close() {
  std::vector<delivery> deliveries;
  for (const auto& [number, kept] : std::exchange(streams_, {}))
    if (kept.reader.client)
      deliveries.push_back({kept.reader.client, {kept.reader.number}});
  return deliveries;
}

} // namespace fleetgate
