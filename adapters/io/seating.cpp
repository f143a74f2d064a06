#include "adapters/io/seating.hpp"

#include "messages/limits.hpp"

#include <utility>

namespace fleetgate {

seating::seat::seat(seating& room)
  : room_(room), among_strangers_(room.strangers_.insert(room.strangers_.end(), this)) {}

seating::seat::~seat() {
  if (among_strangers_)
    room_.strangers_.erase(*among_strangers_);
  room_.known_ -= is_known_ ? 1 : 0;
}

bool seating::seat::keep() {
  if (among_strangers_ && room_.known_ < room_.most_known_) {
    room_.strangers_.erase(*among_strangers_);
    among_strangers_.reset();
    is_known_ = true;
    ++room_.known_;
  }
  return is_known_;
}

bool seating::make_room() {
  if (strangers_.empty() || known_ + strangers_.size() < most_seats_)
    return true;
  auto& longest = *strangers_.front();
  if (!longest.evict || std::chrono::steady_clock::now() < longest.taken_ + limits::stranger_grace)
    return false;
  strangers_.pop_front();
  longest.among_strangers_.reset();
  std::exchange(longest.evict, nullptr)();
  return true;
}

} // namespace fleetgate
