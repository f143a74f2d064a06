#include "actors/supervisor/supervisor_actor.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace fleetgate {

std::optional<failure> supervisor::begin_examination(const std::string& id,
                                                     const control_request& request) {
  if (state_.stopping)
    return node_stopping();
  const auto is_open = [](const child_record* record) {
    return record->is_examined && !record->retired;
  };
  if (std::cmp_greater_equal(std::ranges::count_if(state_.children.all(), is_open),
                             limits::examinations))
    return failure{failure_code::rate_limited, "Too many servers are being examined at once", true};
  const auto& server = state_.catalog->servers.at(id);
  const auto& principal = request.caller.value().principal();
  const auto user = state_.logins.contains({id, principal}) ? principal : "";
  if (auto problem = user.empty() ? std::nullopt : lack_of_confinement(*server, user))
    return problem;
  auto& record =
      add_child(server, nullptr, user, fmt::format("examination {}", state_.policy.seed));
  record.probing = record.is_examined = true;
  record.examiner = request.from;
  tell(record.child, read_lists{});
  return std::nullopt;
}

void supervisor::finish_examination(child_record& record, const lists_read& read) const {
  if (!record.examiner)
    return;
  examination_report report{record.server, read.problem};
  if (read.lists)
    report.tools = read.lists->pages[family::tools].value_or(std::vector<bytes>{});
  tell(state_.adapters.connector,
       check_launcher{std::move(report), std::exchange(record.examiner, nullptr)});
  if (!std::exchange(record.retired, true))
    tell(record.child, retire{});
}

} // namespace fleetgate
