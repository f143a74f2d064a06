#pragma once

#include "messages/time.hpp"
#include "messages/wire/rpc_message.hpp"

#include <boost/describe.hpp>

#include <deque>
#include <map>
#include <string>

namespace fleetgate {

/// The work that a server holds while it has no call open: tasks whose outcome nobody has fetched,
/// and calls whose client has gone to fetch input. Stopping the server would lose it.
class open_tasks {
public:
  void on_made(std::string id, const rpc_message& answer, time_point now);
  void on_asked_about(const std::string& id, rpc_method method, const rpc_message& answer);

  /// A call has ended, perhaps with `input_required`, and perhaps as the retry of one that did.
  void on_round(const rpc_message& request, const rpc_message& answer, time_point now);

  /// Forgets what has had its time. Returns when to call it next.
  time_point expire(time_point now);

  [[nodiscard]] bool has_tasks() const { return !tasks_.empty(); }
  [[nodiscard]] bool empty() const { return tasks_.empty() && awaited_retries_.empty(); }

private:
  /// When each expires.
  std::map<std::string, time_point> tasks_;
  std::deque<time_point> awaited_retries_;
  /// No task expires before this.
  time_point next_expiry_ = never;

  BOOST_DESCRIBE_CLASS(open_tasks, (), (), (), (tasks_, awaited_retries_, next_expiry_))
};

} // namespace fleetgate
