#include "actors/generation/definitions.hpp"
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
  if (const auto& tie = state_.catalog->servers.at(id)->entry.settings.node;
      is_member() && !tie.empty() && tie != state_.policy.node)
    return failure{failure_code::child_unavailable,
                   fmt::format("It runs only on the node {}; check it there", tie)};
  const auto timeout = std::get<examine_server>(request.command).timeout;
  auto patient = *state_.catalog->servers.at(id);
  patient.entry.settings.start_timeout = timeout;
  const auto server = std::make_shared<const registration>(std::move(patient));
  const auto& principal = request.caller.value().principal();
  const auto user = state_.logins.contains({id, principal}) ? principal : "";
  if (auto problem = user.empty() ? std::nullopt : lack_of_confinement(*server, user))
    return problem;
  auto& record =
      add_child(server, nullptr, user, fmt::format("examination {}", state_.policy.seed));
  record.probing = record.is_examined = true;
  record.examiner = request.from;
  record.examination_ends = now() + timeout;
  wake_by(record.examination_ends);
  tell(record.child, read_lists{});
  return std::nullopt;
}

void supervisor::end_late_examinations() {
  for (auto* const record : state_.children.all()) {
    if (record->examiner && record->examination_ends > now())
      wake_by(record->examination_ends);
    else if (record->examiner)
      finish_examination(
          *record,
          {.problem = failure{
               failure_code::child_timeout,
               fmt::format("{} gave no lists within {} s", record->server->entry.name,
                           std::chrono::ceil<seconds>(record->server->entry.settings.start_timeout)
                               .count()),
               true}});
  }
}

void supervisor::finish_examination(child_record& record, const lists_read& read) const {
  if (!record.examiner)
    return;
  examination_report report{record.server, read.problem};
  for (const auto& page :
       read.lists.value_or(raw_lists{}).pages[family::tools].value_or(std::vector<bytes>{}))
    for (const auto tool : raw::elements(page.view()))
      report.tools.emplace(raw::text(raw::find(tool, "name")),
                           definition_fault(family::tools, tool).value_or(""));
  tell(state_.adapters.connector,
       check_launcher{std::move(report), std::exchange(record.examiner, nullptr)});
  if (!std::exchange(record.retired, true))
    tell(record.child, retire{});
}

} // namespace fleetgate
