#pragma once

#include "messages/limits.hpp"

#include <cstddef>
#include <utility>

namespace fleetgate {

/// Bounds what many unfinished messages hold together. It belongs to one thread.
class byte_budget {
public:
  explicit constexpr byte_budget(std::size_t most_bytes) noexcept : most_bytes_(most_bytes) {}

  /// One message's part of it, which is given back at the latest when the share ends.
  class share {
  public:
    share() = default;
    share(const share&) = delete;
    share& operator=(const share&) = delete;
    ~share() { release(); }

    /// Returns false, and holds nothing, if there is no room. Small messages always fit, and
    /// middling ones have a reserve, so that the largest cannot shut them out.
    [[nodiscard]] bool resize(byte_budget& budget, std::size_t bytes) {
      release();
      if (bytes <= limits::small_message_bytes)
        return true;
      const auto most = budget.most_bytes_;
      if (budget.used_bytes_ + bytes > (bytes > limits::large_message_bytes ? most : most * 3 / 2))
        return false;
      budget_ = &budget;
      budget.used_bytes_ += bytes_ = bytes;
      return true;
    }

    [[nodiscard]] std::size_t size_bytes() const { return budget_ == nullptr ? 0 : bytes_; }

    void release() {
      if (auto* const budget = std::exchange(budget_, nullptr))
        budget->used_bytes_ -= bytes_;
    }

  private:
    byte_budget* budget_ = nullptr;
    std::size_t bytes_ = 0;
  };

private:
  std::size_t most_bytes_;
  std::size_t used_bytes_ = 0;
};

} // namespace fleetgate
