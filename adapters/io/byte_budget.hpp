#pragma once

#include "messages/limits.hpp"

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <utility>

namespace fleetgate {

/// Bounds what many unfinished messages hold together. It belongs to one thread.
class byte_budget {
public:
  explicit byte_budget(std::size_t most_bytes) noexcept : most_bytes_(most_bytes) {}

  /// One message's part of it, which is given back at the latest when the share ends.
  class share {
  public:
    share() = default;
    share(const share&) = delete;
    share& operator=(const share&) = delete;
    ~share() { release(); }

    /// Returns false, and holds nothing, if there is no room. Small messages always fit, and
    /// middling ones have a reserve, so that the largest cannot shut them out. A sender who has a
    /// name gets at most half.
    [[nodiscard]] bool resize(byte_budget& budget, std::string_view sender, std::size_t bytes) {
      release();
      if (bytes <= limits::small_message_bytes)
        return true;
      const auto most = budget.most_bytes_ / 2 * (bytes > limits::large_message_bytes ? 2 : 3);
      budget_ = &budget;
      sender_ = sender;
      budget.used_bytes_ += bytes_ = bytes;
      const auto senders_bytes = budget.senders_bytes_[sender_] += bytes;
      const bool fits = budget.used_bytes_ <= most && (sender.empty() || senders_bytes <= most / 2);
      if (!fits)
        release();
      return fits;
    }

    [[nodiscard]] std::size_t size_bytes() const { return budget_ == nullptr ? 0 : bytes_; }

    void release() {
      if (auto* const budget = std::exchange(budget_, nullptr)) {
        budget->used_bytes_ -= bytes_;
        auto& senders_bytes = budget->senders_bytes_[sender_];
        senders_bytes -= bytes_;
        if (senders_bytes == 0)
          budget->senders_bytes_.erase(sender_);
      }
    }

  private:
    byte_budget* budget_ = nullptr;
    std::string sender_;
    std::size_t bytes_ = 0;
  };

private:
  std::size_t most_bytes_;
  std::size_t used_bytes_ = 0;
  std::map<std::string, std::size_t> senders_bytes_;
};

} // namespace fleetgate
