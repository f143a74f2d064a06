#include "actors/child/open_tasks.hpp"

#include "messages/limits.hpp"
#include "messages/text.hpp"

#include <algorithm>

namespace fleetgate {
namespace {

milliseconds lifetime_of(const rpc_message& answer) {
  const auto legacy = raw::find(answer.get("task"), "ttl");
  const auto stated = to_number<std::uint32_t>(legacy.empty() ? answer.get("ttlMs") : legacy);
  return std::min<milliseconds>(stated ? milliseconds{*stated} : limits::task_time,
                                limits::task_time);
}

/// A legacy task's result is fetched apart from its status, and a modern one's comes with it.
bool gives_outcome(rpc_method method, const rpc_message& answer) {
  if (method == rpc_method::task_result || answer.error_code() == rpc_code::invalid_params)
    return true;
  if (answer.kind() == rpc_message::type::error)
    return false;
  const auto status = answer.get("status");
  return method == rpc_method::task_cancel || raw::says(status, "failed") ||
         raw::says(status, "cancelled") ||
         (raw::says(status, "completed") && !answer.get("result").empty());
}

} // namespace

void open_tasks::on_made(std::string id, const rpc_message& answer, time_point now) {
  const auto expiry = now + lifetime_of(answer);
  // So many are enough to keep the child running.
  if (tasks_.size() < limits::given_references)
    tasks_.insert_or_assign(std::move(id), expiry);
  next_expiry_ = std::min(next_expiry_, expiry);
}

void open_tasks::on_asked_about(const std::string& id, rpc_method method,
                                const rpc_message& answer) {
  if (gives_outcome(method, answer))
    tasks_.erase(id);
}

void open_tasks::on_round(const rpc_message& request, const rpc_message& answer, time_point now) {
  if (!awaited_retries_.empty() && !request.get("requestState").empty())
    awaited_retries_.pop_front();
  if (raw::says(answer.get("resultType"), "input_required") &&
      !answer.get("requestState").empty() && awaited_retries_.size() < limits::open_requests)
    awaited_retries_.push_back(now + limits::input_wait);
}

time_point open_tasks::expire(time_point now) {
  while (!awaited_retries_.empty() && awaited_retries_.front() <= now)
    awaited_retries_.pop_front();
  if (next_expiry_ <= now) {
    std::erase_if(tasks_, [&](const auto& task) { return task.second <= now; });
    next_expiry_ = never;
    for (const auto& [id, expiry] : tasks_)
      next_expiry_ = std::min(next_expiry_, expiry);
  }
  return std::min(next_expiry_, awaited_retries_.empty() ? never : awaited_retries_.front());
}

} // namespace fleetgate
