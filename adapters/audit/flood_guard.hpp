#pragma once

#include "messages/audit_entry.hpp"
#include "messages/time.hpp"

#include <map>
#include <set>
#include <string>
#include <vector>

namespace fleetgate {

/// Keeps a tool that polls, a caller who is refused and a server that keeps changing from pushing
/// all else out of the audit log. Each source has a share of each minute.
class flood_guard {
public:
  /// Whether it gets a record of its own.
  bool admits(const audit_entry& entry, time_point now);

  /// When the present minute ends.
  [[nodiscard]] time_point due() const { return due_; }

  /// Ends the minute, and gives an entry for each source that went beyond its share.
  std::vector<audit_entry> close();

private:
  struct share {
    std::size_t used = 0;
    std::size_t beyond = 0;
    std::set<std::string> seen;
  };

  /// By the principal, or for definitions the server.
  std::map<std::pair<audit_kind, std::string>, share> shares_;
  time_point due_ = never;
};

} // namespace fleetgate
