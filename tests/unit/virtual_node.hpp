#pragma once

#include "actors/supervisor/supervisor.hpp"
#include "messages/catalog_messages.hpp"
#include "messages/control_messages.hpp"
#include "messages/link_messages.hpp"
#include "messages/login_messages.hpp"
#include "messages/search_messages.hpp"
#include "messages/session_messages.hpp"
#include "runtime/actor_host.hpp"
#include "tests/unit/stepped_loop.hpp"

#include <boost/json.hpp>

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <typeindex>
#include <vector>

namespace fleetgate::testing {

/// A modern server that lists what the test says, and leaves each call for the test to answer.
struct scripted_server {
  struct call {
    child_handle child;
    rpc_message_ptr request;
  };

  std::vector<std::string> tools{"echo"};
  bool hangs = false;
  bool ignores_discover = false;
  bool fails_to_start = false;
  int starts = 0;
  int running = 0;
  open_link last_start;
  std::vector<call> calls;
  std::vector<std::string> cancelled;
};

/// The real actors in virtual time, with fakes for the store, the servers and the clients.
class virtual_node {
public:
  /// Gives the acknowledgement of a commit, or nothing for silence.
  using writer = std::function<std::optional<generation_stamp>(const commit&)>;

  explicit virtual_node(snapshot_ptr catalog = nullptr, const fleet_policy& policy = {});
  ~virtual_node();

  writer write = [](const commit& order) { return order.candidate->stamp; };
  std::map<std::string, scripted_server> servers;
  /// All that the actors have sent to adapters, in order.
  std::vector<std::string> transcript;
  bool has_stopped = false;
  std::shared_ptr<audit_book> audit = std::make_shared<audit_book>();

  void pass(milliseconds duration) { loop_.pass(duration); }

  /// Nothing if the supervisor has not answered yet; see `last_report`.
  std::optional<control_report> control(control_command command,
                                        std::string_view principal = "owner");
  std::optional<control_report> last_report;

  static server_entry entry(const std::string& name, server_settings settings = {});
  void add(const std::string& name, server_settings settings = {});
  fleet_report fleet();

  /// The first actor of this kind.
  actor_status status_of(std::string_view kind);

  /// Makes the handler of the next such message throw.
  template <class Message>
  void break_next() {
    saboteur_.target = typeid(Message);
  }

  session_handle open(std::string_view principal = "owner", std::string directory = {});
  void close(const session_handle& session);

  /// Sends a modern request, and gives its exchange. `members` ends in a comma.
  std::uint64_t request(const session_handle& session, std::string_view method,
                        std::string_view members = {});
  std::uint64_t call(const session_handle& session, const std::string& tool);
  void drop(const session_handle& session, std::uint64_t exchange);

  /// The last message of an exchange, or null while it is open.
  [[nodiscard]] boost::json::value answer_to(std::uint64_t exchange) const;
  std::vector<std::string> tool_names(const session_handle& session);

  void answer(const scripted_server::call& call, std::string_view result = R"({"content":[]})");
  /// From the server that has this call.
  void send(const scripted_server::call& call, const splice& message);
  void announce_change(const scripted_server::call& call);
  void crash(const scripted_server::call& call);

private:
  struct outside_world;
  struct link;

  struct saboteur final : journal {
    saboteur() { begin_take(); }
    void on_begin(step& next) override;
    void on_end(step /*done*/) override {}

    std::optional<std::type_index> target;
  };

  actor_host actors_;
  saboteur saboteur_;
  stepped_loop loop_{actors_.system(), &saboteur_};
  std::shared_ptr<outside_world> world_;
  supervisor_handle supervisor_;
  client_handle client_;
  session_handle opened_;
  std::map<std::uint64_t, std::string> answers_;
  std::uint64_t last_exchange_ = 0;
};

/// The failure in a tool's result, or a test failure.
failure failure_of(const boost::json::value& answer);

/// The failure in a report, or a test failure.
failure failure_in(const std::optional<control_report>& report);

} // namespace fleetgate::testing
