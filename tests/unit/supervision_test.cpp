#include "actors/child/restart_policy.hpp"
#include "messages/child_messages.hpp"
#include "messages/wire/compose.hpp"
#include "tests/unit/virtual_node.hpp"

#include <set>

namespace fleetgate::testing {
namespace {

/// One server "a", and a session that has made one call to it.
struct running_fleet {
  explicit running_fleet(server_settings settings = {}) {
    node.add("a", std::move(settings));
    session = node.open();
    first_call = call();
  }

  std::uint64_t call() { return node.call(session, "a__echo"); }
  [[nodiscard]] failure failure_at(std::uint64_t exchange) const {
    return failure_of(node.answer_to(exchange));
  }
  void answer_last() { node.answer(server.calls.back()); }
  void crash() { node.crash(server.calls.front()); }

  void report_progress() {
    const auto& last = server.calls.back();
    node.send(last,
              compose::notification(rpc_method::progress,
                                    fmt::format(R"({{"progressToken":{}}})", last.request->id())));
  }

  virtual_node node;
  scripted_server& server = node.servers["a"];
  session_handle session;
  std::uint64_t first_call = 0;
};

// -- Crashes --------------------------------------------------------------------------------------

TEST_CASE("a crash fails the open calls at once, and says which were delivered") {
  running_fleet fleet{{.max_concurrency = 1}};
  const auto queued = fleet.call();
  fleet.crash();
  const auto sent = fleet.failure_at(fleet.first_call);
  CHECK(sent.code == failure_code::child_unavailable);
  CHECK((sent.delivered && !sent.retryable));
  CHECK((!fleet.failure_at(queued).delivered && fleet.failure_at(queued).retryable));
}

TEST_CASE("a call waits for a child that is coming back") {
  running_fleet fleet;
  fleet.crash();
  const auto waiting = fleet.call();
  fleet.node.pass(milliseconds{499});
  CHECK(fleet.server.running == 0);
  CHECK(fleet.node.status_of("child").state == "restarting");
  fleet.node.pass(milliseconds{126});
  REQUIRE(fleet.server.calls.size() == 2);
  fleet.answer_last();
  CHECK(fleet.node.answer_to(waiting).at("result").as_object().contains("content"));
  CHECK(fleet.node.status_of("child").restarts == 1);
}

TEST_CASE("the pause doubles from 0.5 s to 30 s, and differs between children") {
  std::set<time_point> first_restarts;
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    restart_policy policy;
    time_point now;
    for (const int least_ms : {500, 1000, 2000, 4000, 8000, 16000, 24000, 24000}) {
      now += seconds{70};
      policy.on_crash(now, seed, true);
      CHECK(policy.due() - now >= milliseconds{least_ms});
      CHECK(policy.due() - now <= milliseconds{least_ms} * 5 / 4);
      if (least_ms == 500)
        first_restarts.insert(policy.due());
    }
    policy.on_crash(now += seconds{301}, seed, true);
    CHECK(policy.due() - now < seconds{1});
  }
  CHECK(first_restarts.size() > 15);
}

TEST_CASE("a child that keeps crashing is parked, and tried rarely or on restart") {
  running_fleet fleet;
  fleet.server.fails_to_start = true;
  fleet.server.starts = 0;
  fleet.crash();
  fleet.node.pass(seconds{290});
  CHECK(fleet.server.starts == 5);
  CHECK(fleet.node.status_of("child").state == "parked");
  const auto refusal = fleet.failure_at(fleet.call());
  CHECK(refusal.message.ends_with("fleetgate restart a"));
  CHECK_FALSE(refusal.delivered);

  fleet.node.pass(seconds{120});
  CHECK(fleet.server.starts == 6);
  CHECK(fleet.node.status_of("child").state == "parked");

  fleet.server.fails_to_start = false;
  const auto report = std::get<refresh_report>(fleet.node.control(restart_server{{"a"}}).value());
  CHECK(report.fleet.servers.at(0).state == server_state::running);
}

TEST_CASE("a restart lets sent calls finish, and holds new ones for the new process") {
  running_fleet fleet;
  fleet.server.starts = 0;
  CHECK_FALSE(fleet.node.control(restart_server{{"a"}}));
  fleet.call();
  CHECK(fleet.server.calls.size() == 1);
  fleet.answer_last();
  CHECK(fleet.server.starts == 1);
  CHECK(fleet.server.calls.size() == 2);

  fleet.node.control(restart_server{{"a"}});
  fleet.node.pass(limits::drain_time);
  CHECK(fleet.server.starts == 2);
}

TEST_CASE("a restart that meets a changed registration loses no waiting call") {
  running_fleet fleet;
  fleet.server.fails_to_start = true;
  fleet.crash();
  const auto waiting = fleet.call();
  fleet.node.add("a", {.timeout = seconds{5}});
  fleet.server.fails_to_start = false;
  tell(fleet.server.calls.front().child, restart_child{});
  fleet.node.pass({});
  fleet.answer_last();
  CHECK(fleet.node.answer_to(waiting).is_object());
}

// -- The breaker and health -----------------------------------------------------------------------

TEST_CASE("five time-outs in a row open the breaker, and one trial after 15 s closes it") {
  running_fleet fleet{{.timeout = seconds{1}}};
  const auto time_out = [&](int count) {
    for (; count > 0; --count) {
      fleet.call();
      fleet.node.pass(seconds{1});
    }
  };
  fleet.answer_last();
  time_out(4);
  fleet.call();
  fleet.node.send(fleet.server.calls.back(),
                  compose::error(fleet.server.calls.back().request->id(), 1, "the tool's own"));
  time_out(4);
  CHECK(fleet.node.status_of("child").state == "running");
  time_out(1);
  CHECK(fleet.failure_at(fleet.call()).code == failure_code::circuit_open);

  fleet.node.pass(milliseconds{14'999});
  CHECK(fleet.failure_at(fleet.call()).code == failure_code::circuit_open);
  fleet.node.pass(milliseconds{1});
  CHECK(fleet.node.answer_to(fleet.call()).is_null());
  CHECK(fleet.failure_at(fleet.call()).code == failure_code::circuit_open);
  fleet.answer_last();
  CHECK(fleet.node.answer_to(fleet.call()).is_null());
}

TEST_CASE("a process that hangs while idle is restarted") {
  running_fleet fleet;
  fleet.answer_last();
  fleet.server.hangs = true;
  fleet.node.pass(seconds{49});
  CHECK(fleet.server.running == 1);
  fleet.node.pass(seconds{1});
  CHECK(fleet.server.running == 0);
  fleet.server.hangs = false;
  fleet.node.pass(seconds{1});
  CHECK(fleet.node.status_of("child").state == "running");
}

TEST_CASE("a silent process is left alone while it may be working, or only ignores probes") {
  running_fleet fleet;
  SUBCASE("on a call") {
    fleet.server.hangs = true;
  }
  SUBCASE("on a call that was cancelled") {
    fleet.server.hangs = true;
    fleet.node.drop(fleet.session, fleet.first_call);
    fleet.report_progress();
  }
  SUBCASE("on a task") {
    fleet.node.answer(fleet.server.calls.back(), R"({"resultType":"task","taskId":"t"})");
    fleet.server.hangs = true;
  }
  SUBCASE("ignoring probes") {
    fleet.answer_last();
    fleet.server.ignores_discover = true;
  }
  fleet.node.pass(seconds{299});
  CHECK(fleet.node.status_of("child").restarts == 0);
}

// -- Queues and deadlines -------------------------------------------------------------------------

TEST_CASE("progress extends a deadline, up to the ceiling") {
  running_fleet fleet{{.timeout = seconds{10}, .max_timeout = seconds{30}}};
  for (int count = 0; count < 3; ++count) {
    fleet.node.pass(seconds{9});
    fleet.report_progress();
  }
  CHECK(fleet.node.answer_to(fleet.first_call).is_null());
  fleet.node.pass(seconds{3});
  CHECK(fleet.failure_at(fleet.first_call).message ==
        R"(a did not answer within 30 s; its "max_timeout_s" sets that)");
  CHECK(fleet.server.cancelled.size() == 1);
}

TEST_CASE("a session that fills the queue neither delays nor shuts out another") {
  running_fleet fleet{{.max_concurrency = 1}};
  std::uint64_t newest = 0;
  for (std::size_t count = 0; count < limits::queued_calls; ++count)
    newest = fleet.call();
  const auto other = fleet.node.call(fleet.node.open(), "a__echo");
  CHECK(fleet.failure_at(newest).code == failure_code::child_busy);
  for (int count = 0; count < 4; ++count)
    fleet.answer_last();
  CHECK(fleet.node.answer_to(other).at("result").as_object().contains("content"));
  CHECK_FALSE(fleet.node.answer_to(other).at("result").as_object().contains("isError"));
}

// -- Use ------------------------------------------------------------------------------------------

TEST_CASE("without idle_stop_s an unused child goes on running") {
  running_fleet fleet;
  fleet.answer_last();
  fleet.node.pass(seconds{3600});
  CHECK(fleet.server.running == 1);
}

TEST_CASE("an idle child stops, stays listed, and starts at the next call") {
  running_fleet fleet{{.idle_stop = seconds{10}}};
  fleet.node.pass(seconds{100});
  fleet.answer_last();
  fleet.node.pass(seconds{9});
  CHECK(fleet.server.running == 1);
  fleet.node.pass(seconds{1});
  CHECK(fleet.server.running == 0);
  CHECK(fleet.node.tool_names(fleet.session) == std::vector<std::string>{"a__echo"});
  fleet.call();
  CHECK(fleet.server.calls.size() == 2);
}

TEST_CASE("a call whose client has gone to fetch input keeps its child from stopping") {
  running_fleet fleet{{.idle_stop = seconds{10}}};
  fleet.node.answer(fleet.server.calls.back(),
                    R"({"resultType":"input_required","requestState":"s"})");
  fleet.node.pass(seconds{100});
  CHECK(fleet.server.running == 1);
  fleet.node.request(fleet.session, "tools/call", R"("name":"a__echo","requestState":"s",)");
  fleet.answer_last();
  fleet.node.pass(seconds{10});
  CHECK(fleet.server.running == 0);
}

TEST_CASE("a task keeps its child beyond its session, until its outcome is fetched or it expires") {
  running_fleet fleet;
  fleet.node.answer(fleet.server.calls.back(),
                    R"({"resultType":"task","taskId":"t","ttlMs":600000})");
  fleet.node.close(fleet.session);
  fleet.node.pass(seconds{599});
  REQUIRE(fleet.server.running == 1);
  SUBCASE("fetched") {
    const auto later = fleet.node.open();
    fleet.node.request(later, "tasks/get", R"("taskId":"t",)");
    fleet.node.answer(fleet.server.calls.at(1),
                      R"({"taskId":"t","status":"completed","result":{}})");
    fleet.node.close(later);
  }
  SUBCASE("expired") {
    fleet.node.pass(seconds{1});
  }
  CHECK(fleet.server.running == 0);
}

TEST_CASE("children are capped for each principal and for the node") {
  virtual_node node{nullptr, {.children = 3, .principal_children = 2}};
  node.add("a");
  const auto first = node.open("alice", "/1");
  const auto refusal_of = [&](const session_handle& session) {
    const auto answer = node.answer_to(node.call(session, "a__echo"));
    return answer.is_null() ? "" : failure_of(answer).message;
  };
  CHECK(refusal_of(first).empty());
  CHECK(refusal_of(node.open("alice", "/2")).empty());
  CHECK(refusal_of(node.open("alice", "/2")).empty());
  CHECK(refusal_of(node.open("alice", "/3")).find("(--max-principal-children)") !=
        std::string::npos);
  CHECK(refusal_of(node.open("bob", "/1")).empty());
  const auto last = node.open("bob", "/2");
  CHECK(refusal_of(last).find("(--max-children)") != std::string::npos);
  node.close(first);
  CHECK(refusal_of(last).empty());
}

// -- Faults in the node ---------------------------------------------------------------------------

TEST_CASE("a child that throws fails its calls and is restarted") {
  running_fleet fleet;
  fleet.node.break_next<start_call>();
  const auto in_hand = fleet.call();
  CHECK(fleet.failure_at(in_hand).code == failure_code::internal_error);
  CHECK(fleet.failure_at(fleet.first_call).code == failure_code::internal_error);
  fleet.node.pass(seconds{1});
  const auto status = fleet.node.status_of("child");
  CHECK((status.state == "running" && status.restarts == 1 && status.open_calls == 0));
  CHECK(fleet.server.running == 1);
}

TEST_CASE("a session that throws fails its requests, and keeps its children") {
  running_fleet fleet;
  fleet.node.break_next<from_client>();
  CHECK(fleet.failure_at(fleet.call()).code == failure_code::internal_error);
  CHECK(fleet.failure_at(fleet.first_call).delivered);
  CHECK(fleet.server.cancelled.size() == 1);
  CHECK(fleet.node.status_of("session").restarts == 1);
  fleet.call();
  CHECK(fleet.server.calls.back().child == fleet.server.calls.front().child);
}

TEST_CASE("a generation or the supervisor that throws fails only what was asked of it") {
  running_fleet fleet;
  const import_servers change{"fleet.json", {virtual_node::entry("b")}};
  SUBCASE("building a snapshot") {
    fleet.node.break_next<start_up>();
    CHECK(failure_in(fleet.node.control(change)).code == failure_code::internal_error);
  }
  SUBCASE("taking an order") {
    fleet.node.break_next<control_request>();
    CHECK(failure_in(fleet.node.control(change)).code == failure_code::internal_error);
  }
  SUBCASE("building a view") {
    fleet.node.break_next<need_view>();
    const auto unlucky = fleet.node.open();
    const auto listed = fleet.node.request(unlucky, "tools/list");
    fleet.node.pass(limits::fault_pause);
    CHECK(fleet.node.answer_to(listed).at_pointer("/result/tools/0/name") == "a__echo");
  }
  fleet.answer_last();
  CHECK_FALSE(fleet.node.answer_to(fleet.first_call).at("result").as_object().contains("isError"));
  fleet.node.add("b");
  CHECK(fleet.node.tool_names(fleet.session).size() == 2);
}

} // namespace
} // namespace fleetgate::testing
