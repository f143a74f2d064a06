#pragma once

#include "messages/graph_messages.hpp"

#include <boost/describe.hpp>

#include <map>
#include <string>
#include <vector>

namespace fleetgate {

/// Counts each agent's sessions. Both events return whether an agent has come or gone with it.
class agent_tally {
public:
  bool on_opened(std::uint64_t session, const std::vector<std::string>& agents) {
    bool is_news = false;
    for (const auto& agent : agents) {
      agents_.emplace(session, agent);
      ++counts_[agent].ever;
      is_news |= ++counts_[agent].open == 1;
    }
    return is_news;
  }

  bool on_ended(std::uint64_t session) {
    bool is_news = false;
    while (const auto held = agents_.extract(session))
      is_news |= --counts_[held.mapped()].open == 0;
    return is_news;
  }

  [[nodiscard]] const std::map<std::string, session_count>& counts() const { return counts_; }

private:
  /// By a session's actor id.
  std::multimap<std::uint64_t, std::string> agents_;
  std::map<std::string, session_count> counts_;

  BOOST_DESCRIBE_CLASS(agent_tally, (), (), (), (agents_, counts_))
};

} // namespace fleetgate
