#include "runtime/start_report.hpp"

#include "adapters/cli/commands.hpp"
#include "adapters/cli/terminal.hpp"
#include "adapters/server/rest_output.hpp"
#include "messages/actor.hpp"
#include "messages/text.hpp"

#include <spdlog/spdlog.h>

#include <set>

namespace fleetgate {
namespace {

class start_reporter : public actor<start_reporter, operator_handle> {
public:
  start_reporter(birth origin, supervisor_handle supervisor, verified_caller owner,
                 std::size_t imports)
    : actor(origin), supervisor_(std::move(supervisor)), owner_(std::move(owner)),
      open_imports_(imports) {}

  void on(start_up /*order*/) {
    if (open_imports_ == 0)
      on(wake_up{});
  }

  void on(const control_reply& reply) {
    if (const auto* const fleet = std::get_if<fleet_report>(&reply.report))
      return log_states(*fleet);
    if (const auto* const listed = std::get_if<catalog_report>(&reply.report))
      return log_warnings(*listed->catalog);
    if (const auto* const problem = std::get_if<failure>(&reply.report))
      spdlog::error("nothing was imported: {}", printable(problem->message));
    else
      log_refusals(std::get<import_report>(reply.report));
    if (--open_imports_ == 0)
      on(wake_up{});
  }

  void on(wake_up /*notice*/) {
    tell(supervisor_, control_request{owner_, report_fleet{}, self()});
    waiting_ = nullptr;
  }

private:
  static void log_refusals(const import_report& imported) {
    for (const auto* const outcomes : {&imported.outcomes, &imported.profiles, &imported.declared})
      for (const auto& outcome : *outcomes)
        if (outcome.problem)
          spdlog::warn("{}: not imported: {}", printable(outcome.server),
                       printable(outcome.problem->message));
  }

  static void log_warnings(const snapshot& catalog) {
    for (const auto& warning : commands::warnings_in(rest::describe_profiles(catalog)))
      spdlog::warn("{}", printable(warning));
  }

  void log_states(fleet_report fleet) {
    const auto notice = search_notice(fleet);
    const auto starting = std::erase_if(fleet.servers, [](const server_status& status) {
      return status.state == server_state::starting;
    });
    std::erase_if(fleet.servers, [&](const server_status& status) {
      return !logged_.insert(status.server->id).second;
    });
    const auto described = rest::describe(fleet);
    for (const auto& server : described.at("servers").as_array())
      spdlog::info("{}: {}", printable(terminal::text_at(server, "/id")),
                   printable(commands::summary_of(server)));
    if (starting > 0) {
      waiting_ = self();
      wake_by(now() + milliseconds{250});
    } else if (fleet.damage) {
      spdlog::error("{} [{}]", printable(fleet.damage->message), to_string(fleet.damage->code));
    } else {
      if (!notice.empty())
        spdlog::info("{}", notice);
      spdlog::info("serving generation {}", fleet.stamp.number);
      tell(supervisor_, control_request{owner_, report_catalog{"profiles"}, self()});
    }
  }

  supervisor_handle supervisor_;
  verified_caller owner_;
  std::size_t open_imports_;
  std::set<std::string> logged_;
  /// A timer does not keep an actor alive.
  operator_handle waiting_;
};

} // namespace

void import_and_report(loop& home, const supervisor_handle& supervisor,
                       const verified_caller& owner, std::vector<import_servers> imports) {
  const auto reporter = spawn<start_reporter>(home, supervisor, owner, imports.size());
  for (auto& order : imports)
    tell(supervisor, control_request{owner, std::move(order), reporter});
}

} // namespace fleetgate
