#include "actors/child/addressees.hpp"

#include <algorithm>

namespace fleetgate {
namespace {

bool is_legacy(const start_call& order) {
  return !order.capabilities.empty();
}

std::string task_asked_about(const start_call& order) {
  return target_key(order.request->method()) == "taskId" ? raw::text(order.target.view()) : "";
}

std::string task_named_by(const rpc_message& message) {
  return raw::text(message.method() == rpc_method::task_status
                       ? message.get("taskId")
                       : raw::find(message.get_meta(meta_key::related_task), "taskId"));
}

} // namespace

void addressees::on_call(const start_call& order) {
  if (!std::exchange(has_had_calls_, true) && is_legacy(order))
    sole_caller_ = order.session;
  else if (sole_caller_ && sole_caller_ != order.session)
    sole_caller_ = nullptr;
}

void addressees::on_withdrawn(const start_call& order, time_point now) {
  while (!withdrawals_.empty() && withdrawals_.front().heard_until <= now)
    withdrawals_.pop_front();
  withdrawals_.push_back({order.session.id(), now + limits::cancellation_echo});
}

void addressees::on_asked(std::string_view id, const addressee& to, time_point now) {
  questions_.insert_or_assign(std::string{id}, question{to, now});
}

std::optional<addressee> addressees::on_settled(std::string_view id) {
  const auto found = questions_.find(id);
  if (found == questions_.end())
    return std::nullopt;
  return questions_.extract(found).mapped().to;
}

bool addressees::waits_for_user(std::uint64_t call) const {
  return std::ranges::any_of(questions_,
                             [&](const auto& entry) { return entry.second.to.call == call; });
}

bool addressees::names_foreign_task(const start_call& order) const {
  if (task_owners_.empty())
    return false;
  const auto is_foreign = [&](const std::string& id) {
    const auto owner = task_owners_.find(id);
    return owner != task_owners_.end() && owner->second.principal != order.principal;
  };
  return is_foreign(task_asked_about(order)) || is_foreign(task_named_by(*order.request));
}

void addressees::on_task(std::string id, const start_call& creator) {
  if (id.empty() ||
      !task_owners_.insert_or_assign(id, task_owner{creator.principal, creator.session}).second)
    return;
  tasks_.push_back(std::move(id));
  if (tasks_.size() > limits::given_references) {
    task_owners_.erase(tasks_.front());
    tasks_.pop_front();
  }
}

void addressees::on_session_left(const session_handle& session) {
  if (sole_caller_ == session)
    sole_caller_ = nullptr;
  for (auto& [id, owner] : task_owners_)
    if (owner.session == session)
      owner.session = nullptr;
}

/// Among one session's calls, one that waits for its user asks nothing more. Otherwise a form that
/// was left open would keep every other call of that user from asking.
std::vector<std::uint64_t> addressees::possible_askers(const call_table& calls,
                                                       time_point now) const {
  auto open = calls.select([](const open_call& call) { return call.sent; });
  const auto session_of = [&](std::uint64_t id) { return calls.find(id)->order.session.id(); };
  if (std::ranges::adjacent_find(open, std::not_equal_to{}, session_of) != open.end())
    return open;
  auto working = open;
  std::erase_if(working, [&](std::uint64_t id) {
    return std::ranges::any_of(questions_, [&](const auto& entry) {
      return entry.second.to.call == id && now >= entry.second.asked + limits::question_burst;
    });
  });
  return working.empty() ? open : working;
}

std::optional<addressee> addressees::find(const rpc_message& message, std::uint64_t stream,
                                          const call_table& calls, time_point now) const {
  const auto at = [&](std::uint64_t id) -> std::optional<addressee> {
    const auto* const call = calls.find(id);
    return call != nullptr ? std::optional{addressee{call->order.session, call->order.exchange, id}}
                           : std::nullopt;
  };
  if (stream != 0)
    return at(stream);
  if (const auto task = task_named_by(message); !task.empty()) {
    const auto waiting = calls.select(
        [&](const open_call& call) { return call.sent && task_asked_about(call.order) == task; });
    if (!waiting.empty())
      return at(waiting.front());
    if (const auto owner = task_owners_.find(task);
        owner != task_owners_.end() && owner->second.session)
      return addressee{owner->second.session};
    // A task's first notice can overtake its creation, when only a sole caller is beyond doubt.
    return sole_caller_ ? std::optional{addressee{sole_caller_}} : std::nullopt;
  }

  const auto open = possible_askers(calls, now);
  if (open.empty())
    return sole_caller_ ? std::optional{addressee{sole_caller_}} : std::nullopt;
  const auto& first = calls.find(open.front())->order;
  const auto is_rival = [&](std::uint64_t session) {
    return !is_legacy(first) || session != first.session.id();
  };
  const bool is_in_doubt =
      std::any_of(open.begin() + 1, open.end(),
                  [&](std::uint64_t id) { return is_rival(calls.find(id)->order.session.id()); }) ||
      std::ranges::any_of(withdrawals_, [&](const withdrawal& cancelled) {
        return now < cancelled.heard_until && is_rival(cancelled.session);
      });
  return is_in_doubt ? std::nullopt : at(open.front());
}

} // namespace fleetgate
