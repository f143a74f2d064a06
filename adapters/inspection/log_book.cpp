#include "adapters/inspection/log_book.hpp"

#include "messages/actor.hpp"
#include "messages/control_messages.hpp"

#include <algorithm>
#include <deque>
#include <map>

namespace fleetgate {
namespace {

class server_log {
public:
  [[nodiscard]] std::uint64_t count() const { return count_; }

  void append(std::string line) {
    ++count_;
    bytes_ += line.size() + 1;
    lines_.push_back(std::move(line));
    for (; bytes_ > limits::server_log_bytes; lines_.pop_front())
      bytes_ -= lines_.front().size() + 1;
  }

  [[nodiscard]] log_report report(std::optional<std::uint64_t> after) const {
    // A count from the future is one of an earlier node, or of a server that was removed.
    const auto unseen = after && *after <= count_ ? count_ - *after : lines_.size();
    const auto kept = std::min<std::uint64_t>(unseen, lines_.size());
    return {
        {lines_.end() - static_cast<std::ptrdiff_t>(kept), lines_.end()}, count_, unseen - kept};
  }

private:
  std::deque<std::string> lines_;
  std::size_t bytes_ = 0;
  std::uint64_t count_ = 0;
};

class log_book : public actor<log_book, log_handle> {
public:
  explicit log_book(birth origin) : actor(origin) {}

  void on(server_logged logged) {
    auto& log = logs_[logged.server];
    for (auto& line : logged.lines)
      log.append(std::move(line));
    answer_where([&](const reader& waiting) { return waiting.order.server == logged.server; });
  }

  void on(read_log order) {
    if (const auto& log = logs_[order.server]; order.after != log.count())
      return tell(order.from, control_reply{log.report(order.after)});
    readers_.push_back({std::move(order), now() + limits::log_wait});
    wake_by(readers_.front().deadline);
  }

  void on(const forget_log& order) {
    answer_where([&](const reader& waiting) { return waiting.order.server == order.server; });
    logs_.erase(order.server);
  }

  void on(wake_up /*notice*/) {
    answer_where([&](const reader& waiting) { return waiting.deadline <= now(); });
    if (!readers_.empty())
      wake_by(readers_.front().deadline);
  }

private:
  struct reader {
    read_log order;
    time_point deadline;
  };

  void answer_where(std::predicate<const reader&> auto&& is_due) {
    std::erase_if(readers_, [&](const reader& waiting) {
      const auto& [server, after, from] = waiting.order;
      const bool goes = is_due(waiting);
      if (goes)
        tell(from, control_reply{logs_[server].report(after)});
      return goes;
    });
  }

  /// By server id.
  std::map<std::string, server_log> logs_;
  /// Oldest first.
  std::vector<reader> readers_;
};

} // namespace

log_handle spawn_log_book(loop& home) {
  return spawn<log_book>(home);
}

} // namespace fleetgate
