#include "tests/simulation/run.hpp"

#include "actors/supervisor/supervisor.hpp"
#include "adapters/inspection/inspector.hpp"
#include "adapters/inspection/log_book.hpp"
#include "adapters/search/finder.hpp"
#include "runtime/trace/replay.hpp"
#include "tests/simulation/client.hpp"
#include "tests/simulation/observer.hpp"
#include "tests/simulation/servers.hpp"
#include "tests/simulation/store.hpp"
#include "tests/support/fakes.hpp"

#include <boost/json.hpp>

#include <sstream>

namespace fleetgate::simulation {
namespace {

using testing::spawn_fake;

constexpr seconds fault_time{60};
/// Longer than a parked child waits, and than a question that nobody answers.
constexpr seconds healing_time{900};
constexpr seconds answer_time{30};

/// One request of an operator.
struct errand {
  ledger& books;
  std::optional<control_report> report;

  void on(control_reply reply) {
    books.expect(!report, "an operator got two replies");
    report = std::move(reply.report);
    if (const auto* const fleet = std::get_if<fleet_report>(&*report))
      books.on_served(fleet->stamp);
    else if (const auto* const imported = std::get_if<import_report>(&*report))
      books.on_served(imported->stamp);
  }
};

struct host {
  bool has_stopped = false;
  void on(node_stopped /*notice*/) { has_stopped = true; }
};

class scenario {
public:
  scenario(caf::actor_system& system, std::uint64_t seed, recording mode)
    : observer_(seed), outside_(system, observer_, seed), mode_(mode) {
    const auto empty = std::make_shared<const snapshot>(snapshot{stamp_of({}, 0)});
    books_.on_acknowledged(*empty);
    if (mode == recording::whole)
      observer_.begin_recording(empty, true);
    supervisor_ = spawn_supervisor(
        outside_, outside_,
        {spawn_fake<store_handle>(outside_, std::make_shared<store>(store{outside_})),
         spawn_fake<connector_handle>(outside_, servers_),
         spawn_log_book(outside_),
         spawn_inspector(outside_),
         spawn_fake<audit_handle>(outside_, std::make_shared<testing::audit_book>()),
         spawn_fake<host_handle>(outside_, host_),
         {},
         spawn_finder(outside_)},
        empty, {.seed = seed});
    books_.track(supervisor_.address());
  }

  verdict play() {
    wreak_havoc();
    if (chance_.one_in(5)) {
      ++books_.counts["stops amid faults"];
    } else {
      heal();
      expect_convergence();
      expect_idle_fleet();
    }
    stop();
    auto trace = observer_.finish();
    if (mode_ == recording::checked && books_.is_sound())
      check(trace);
    return {books_.violation(), std::move(trace), books_.counts};
  }

private:
  // -- Faults -------------------------------------------------------------------------------------

  void wreak_havoc() {
    if (chance_.one_in(3))
      observer_.begin_faults();
    // Most runs begin with a fleet that works, so that the faults have calls to hit.
    outside_.has_faults = chance_.one_in(5);
    for (const auto* const name : servers::names)
      import(name);
    outside_.pass(seconds{1});
    outside_.has_faults = true;
    for (int count = 0; count < 150; ++count)
      outside_.after(chance_.up_to(fault_time), [this] { act(); });
    const auto unrecorded = chance_.up_to(fault_time);
    outside_.pass(unrecorded);
    begin_checked_recording();
    outside_.pass(fault_time - unrecorded);
  }

  void begin_checked_recording() {
    with_payloads_ = chance_.one_in(3);
    const auto asked = order(report_catalog{});
    outside_.pass({});
    const auto report = std::exchange(asked->report, control_report{});
    if (const auto* const known = report ? std::get_if<catalog_report>(&*report) : nullptr;
        known != nullptr && mode_ == recording::checked)
      observer_.begin_recording(known->catalog, with_payloads_);
  }

  void act() {
    const std::string name = chance_.pick(servers::names);
    switch (chance_.below(40)) {
    case 0:
    case 1:
      return servers_->crash_one();
    case 2:
      return servers_->hang_one();
    case 3:
    case 4:
      return servers_->change_lists(name);
    case 5:
    case 6:
    case 7:
      return operate(name);
    default:
      return use(name);
    }
  }

  void operate(const std::string& name) {
    const std::array<control_command, 5> commands{remove_server{{name}}, refresh_servers{},
                                                  restart_server{{name}}, report_fleet{},
                                                  report_actors{}};
    if (chance_.one_in(3))
      return import(name);
    const auto& command = chance_.pick(commands);
    order(command);
    if (std::holds_alternative<remove_server>(command) && !chance_.one_in(4))
      outside_.after(chance_.up_to(seconds{2}), [this, name] {
        if (supervisor_)
          import(name);
      });
  }

  void use(const std::string& server) {
    auto& seat = chance_.pick(seats_);
    if (!seat || !seat->is_connected()) {
      seat = connect();
      return;
    }
    const auto choice = chance_.below(20);
    if (choice == 0)
      seat->close();
    else if (choice == 1)
      seat->subscribe(server);
    else if (choice < 4)
      seat->give_up_one();
    else if (choice < 8)
      seat->list_tools();
    else
      for (auto burst = chance_.one_in(6) ? 6 : 1; burst > 0; --burst)
        seat->call(server);
  }

  // -- Afterwards ---------------------------------------------------------------------------------

  void heal() {
    outside_.has_faults = false;
    observer_.end_faults();
    outside_.pass(healing_time);
    expect_all_answered();
  }

  /// Without an operator's help, every client can call every server, and sees its present tools.
  void expect_convergence() {
    const auto fleet = order(report_fleet{});
    connect();
    outside_.pass(answer_time);
    for (const auto& user : clients_) {
      if (!user->is_connected() || !books_.is_sound())
        continue;
      for (const auto& status : std::get<fleet_report>(fleet->report.value()).servers)
        expect_served(*user, status.server->id);
    }
  }

  void expect_served(client& user, const std::string& server) {
    const auto called = user.call(server);
    outside_.pass(milliseconds{900});
    const auto listed = user.list_tools();
    outside_.pass(answer_time);
    const auto result = user.answer_to(called);
    const auto list = user.answer_to(listed);
    books_.expect(result && result->kind() == rpc_message::type::result &&
                      result->get("isError").empty(),
                  "{} has not healed: {}", server, result ? result->text() : "no answer");
    books_.expect(list && std::ranges::includes(tools_in(*list), servers_->tools_of(server)),
                  "the list of {} has not converged", server);
  }

  void expect_idle_fleet() {
    for (const auto& user : clients_)
      user->close();
    outside_.pass(answer_time);
    const auto census = order(report_actors{});
    outside_.pass(answer_time);
    books_.expect(servers_->running() == 0, "a server runs though every session has ended");
    if (books_.is_sound())
      books_.expect(std::get<actor_report>(census->report.value()).actors.size() == 2,
                    "more than the supervisor and one generation are left");
  }

  void stop() {
    observer_.end_faults();
    tell(std::exchange(supervisor_, nullptr), shut_down{});
    outside_.pass(2 * answer_time);
    books_.expect(host_->has_stopped, "the node has not stopped");
    books_.expect(servers_->running() == 0, "a server has outlived the node");
    expect_all_answered();
    errands_.clear();
    for (const auto& user : clients_)
      user->forget();
    books_.expect_nothing_left();
  }

  void expect_all_answered() {
    for (const auto& user : clients_)
      user->expect_all_answered();
    for (const auto& asked : errands_)
      books_.expect(asked->report.has_value(), "an operator got no reply");
  }

  void check(const std::string& trace) {
    if (trace.empty())
      return;
    for (const auto hidden : {server_secret, session_seal})
      books_.expect(trace.find(hidden) == std::string::npos, "the trace holds {}", hidden);
    if (const auto at = trace.find("payload-"); !with_payloads_ && at != std::string::npos) {
      const auto line = trace.rfind('\n', at) + 1;
      books_.expect(false, "the trace holds a payload: {}", trace.substr(line, at - line + 40));
    }
    std::istringstream lines{trace};
    const auto report = trace::replay(lines);
    ++books_.counts["replays"];
    if (books_.expect(report.has_value(), "the trace cannot be read: {}",
                      report ? "" : report.error().message))
      books_.expect(report->at("difference").is_null() && report->at("generations_checked") == true,
                    "the replay differs: {}", boost::json::serialize(*report));
  }

  // -- Means --------------------------------------------------------------------------------------

  std::shared_ptr<client> connect() {
    return clients_.emplace_back(
        client::connect(outside_, supervisor_, fmt::format("client{}", clients_.size())));
  }

  std::shared_ptr<errand> order(control_command command) {
    const auto& asked = errands_.emplace_back(std::make_shared<errand>(errand{books_}));
    tell(supervisor_, control_request{testing::caller_named(owner_principal), std::move(command),
                                      spawn_fake<operator_handle>(outside_, asked)});
    return asked;
  }

  void import(const std::string& name) {
    // The rule hides nothing, but each change of it makes every session wait for a new view.
    const profile rules{.name = std::string{default_profile},
                        .deny = {fmt::format("tool:unlisted{}", chance_.below(2))}};
    order(import_servers{
        .source = "fleet.json", .entries = {servers_->entry_of(name)}, .profiles = {rules}});
  }

  observer observer_;
  world outside_;
  dice& chance_ = outside_.chance;
  ledger& books_ = outside_.books;
  recording mode_;
  bool with_payloads_ = false;
  std::shared_ptr<servers> servers_ = std::make_shared<servers>(outside_);
  std::shared_ptr<host> host_ = std::make_shared<host>();
  supervisor_handle supervisor_;
  std::vector<std::shared_ptr<client>> clients_;
  /// The clients that act.
  std::array<std::shared_ptr<client>, 4> seats_;
  std::vector<std::shared_ptr<errand>> errands_;
};

} // namespace

verdict run(caf::actor_system& system, std::uint64_t seed, recording mode) {
  return scenario{system, seed, mode}.play();
}

} // namespace fleetgate::simulation
