#pragma once

#include "messages/time.hpp"

#include <functional>
#include <list>
#include <memory>
#include <optional>

namespace fleetgate {

/// Shares out the descriptors that clients may have, so that children and the store keep theirs.
/// Every connection begins as a stranger, and strangers give way to newcomers.
class seating {
public:
  explicit seating(std::size_t descriptors)
    : most_known_(descriptors * 6 / 10), most_seats_(descriptors * 7 / 10) {}

  class seat {
  public:
    explicit seat(seating& room);
    ~seat();
    seat(const seat&) = delete;
    seat& operator=(const seat&) = delete;

    /// Closes the connection of a stranger who must give way.
    std::function<void()> evict;

    /// For a client that has proved a token. Returns false if too many have.
    [[nodiscard]] bool keep();

  private:
    friend seating;

    seating& room_;
    time_point taken_ = std::chrono::steady_clock::now();
    bool is_known_ = false;
    std::optional<std::list<seat*>::iterator> among_strangers_;
  };

  /// Evicts the stranger who has stayed longest, if need be. Returns false if even that one has not
  /// had the time to show a token.
  bool make_room();

private:
  std::size_t most_known_;
  std::size_t most_seats_;
  std::size_t known_ = 0;
  std::list<seat*> strangers_;
};

using seat_ptr = std::shared_ptr<seating::seat>;

} // namespace fleetgate
