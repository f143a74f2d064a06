#pragma once

#include "messages/time.hpp"

#include <boost/describe.hpp>

#include <algorithm>
#include <map>
#include <string>
#include <vector>

namespace fleetgate {

/// When each self-registered server leaves the catalog. It is not stored: after a restart every
/// server has a whole lease, as none could renew while the node was away.
class lease_table {
public:
  void renew(const std::string& server, time_point until) { deadlines_[server] = until; }
  void forget(const std::string& server) { deadlines_.erase(server); }

  /// Those whose time has passed. They come again at `retry`, unless they are forgotten first.
  std::vector<std::string> take_lapsed(time_point now, time_point retry) {
    std::vector<std::string> lapsed;
    for (auto& [server, deadline] : deadlines_) {
      if (deadline <= now) {
        lapsed.push_back(server);
        deadline = retry;
      }
    }
    return lapsed;
  }

  [[nodiscard]] time_point next_lapse() const {
    auto earliest = never;
    for (const auto& [server, deadline] : deadlines_)
      earliest = std::min(earliest, deadline);
    return earliest;
  }

private:
  std::map<std::string, time_point> deadlines_;

  BOOST_DESCRIBE_CLASS(lease_table, (), (), (), (deadlines_))
};

} // namespace fleetgate
