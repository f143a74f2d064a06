#include "actors/child/call_table.hpp"

#include <algorithm>

namespace fleetgate {

void call_table::enqueue(std::uint64_t id, open_call call) {
  if (line_.empty()) {
    last_turns_.clear();
    call.turn = 0;
  } else if (!call.resent) {
    const auto present = line_.begin()->first;
    if (last_turns_.size() > 2 * limits::queued_calls)
      std::erase_if(last_turns_, [&](const auto& entry) { return entry.second <= present; });
    auto& last = last_turns_[call.order.session.id()];
    call.turn = last = std::max(last, present) + 1;
  }
  call.sent = false;
  call.request_bytes = call.order.request->text().size();
  request_bytes_ += call.request_bytes;
  line_.emplace(call.turn, id);
  queued_.emplace(id, std::move(call));
}

std::optional<open_call> call_table::take_excess() {
  if (line_.empty() ||
      (line_.size() <= limits::queued_calls && request_bytes_ <= limits::held_request_bytes))
    return std::nullopt;
  auto call = take(line_.rbegin()->second).value();
  // A refused call must not cost its session a turn.
  last_turns_[call.order.session.id()] = call.turn - std::min<std::uint64_t>(call.turn, 1);
  return call;
}

std::pair<const std::uint64_t, open_call>* call_table::send_next(std::size_t concurrency) {
  if (line_.empty() || sent_.size() >= concurrency)
    return nullptr;
  auto& entry = *sent_.insert(sent_.end(), queued_.extract(line_.begin()->second));
  line_.erase(line_.begin());
  entry.second.sent = true;
  return &entry;
}

const open_call* call_table::find(std::uint64_t id) const {
  const auto found = sent_.find(id);
  return found == sent_.end() ? nullptr : &found->second;
}

open_call* call_table::find(std::uint64_t id) {
  const auto found = sent_.find(id);
  return found == sent_.end() ? nullptr : &found->second;
}

std::optional<open_call> call_table::take(std::uint64_t id) {
  auto node = sent_.extract(id);
  if (!node) {
    node = queued_.extract(id);
    if (!node)
      return std::nullopt;
    line_.erase({node.mapped().turn, id});
  }
  request_bytes_ -= node.mapped().request_bytes;
  return std::move(node.mapped());
}

time_point call_table::next_deadline() const {
  auto earliest = never;
  for (const auto* calls : {&sent_, &queued_})
    for (const auto& [id, call] : *calls)
      earliest = std::min(earliest, call.deadline);
  return earliest;
}

} // namespace fleetgate
