#include "messages/wire/compose.hpp"
#include "tests/unit/virtual_node.hpp"

namespace fleetgate::testing {
namespace {

TEST_CASE("callers with the same request id each get their own answer") {
  virtual_node node;
  node.add("a", {.isolation = isolation_mode::shared});
  const auto first = node.call(node.open("alice"), "a__echo");
  const auto second = node.call(node.open("bob"), "a__echo");
  const auto& calls = node.servers["a"].calls;
  node.answer(calls.at(1), R"({"for":"bob"})");
  node.answer(calls.at(0), R"({"for":"alice"})");
  CHECK(node.answer_to(first).at_pointer("/result/for") == "alice");
  CHECK(node.answer_to(second).at_pointer("/result/for") == "bob");
}

TEST_CASE("a call that takes too long is cancelled upstream, and its late answer is dropped") {
  virtual_node node;
  node.add("a", {.timeout = seconds{240}});
  const auto call = node.call(node.open(), "a__echo");
  auto& server = node.servers["a"];
  node.pass(seconds{239});
  CHECK(node.answer_to(call).is_null());

  node.pass(seconds{1});
  CHECK(failure_of(node.answer_to(call)).code == failure_code::child_timeout);
  CHECK(server.cancelled == std::vector{std::string{server.calls.at(0).request->id()}});
  node.answer(server.calls.at(0));
}

TEST_CASE("a stateless client that hangs up cancels its call") {
  virtual_node node;
  node.add("a");
  const auto session = node.open();
  node.drop(session, node.call(session, "a__echo"));
  CHECK(node.servers["a"].cancelled.size() == 1);
}

TEST_CASE("calls beyond a child's queue are refused at once, undelivered") {
  virtual_node node;
  node.add("a", {.max_concurrency = 1});
  const auto session = node.open();
  for (std::size_t count = 0; count <= limits::queued_calls; ++count)
    REQUIRE(node.answer_to(node.call(session, "a__echo")).is_null());
  const auto problem = failure_of(node.answer_to(node.call(session, "a__echo")));
  CHECK(problem.code == failure_code::child_busy);
  CHECK(problem.retryable);
  CHECK_FALSE(problem.delivered);
}

TEST_CASE("each isolation mode shares a child among the right callers") {
  const auto children_under = [](isolation_mode mode) {
    virtual_node node;
    node.add("a", {.isolation = mode});
    for (const auto& [principal, directory] :
         {std::pair{"alice", "/one"}, {"alice", "/one"}, {"alice", "/two"}, {"bob", "/one"}})
      node.call(node.open(principal, directory), "a__echo");
    return node.servers["a"].running;
  };
  CHECK(children_under(isolation_mode::shared) == 1);
  CHECK(children_under(isolation_mode::principal) == 2);
  CHECK(children_under(isolation_mode::workspace) == 3);
  CHECK(children_under(isolation_mode::session) == 4);
}

TEST_CASE("a child stops with the last session that used it") {
  virtual_node node;
  node.add("a");
  const auto sessions = std::array{node.open(), node.open()};
  for (const auto& session : sessions)
    node.call(session, "a__echo");
  node.close(sessions[0]);
  CHECK(node.servers["a"].running == 1);
  node.close(sessions[1]);
  CHECK(node.servers["a"].running == 0);
}

TEST_CASE("a retry cannot bring roots to a local server that takes none from its caller") {
  virtual_node node;
  node.add("a");
  const auto retry_as = [&](std::string_view principal) {
    return node.request(
        node.open(principal), "tools/call",
        R"("name":"a__echo","inputResponses":{"r":{"Roots":[{"uri":"file:///"}]}},)");
  };
  CHECK(failure_of(node.answer_to(retry_as("alice"))).code == failure_code::authorization_denied);
  CHECK(node.servers["a"].calls.empty());
  retry_as("owner");
  CHECK(node.servers["a"].calls.size() == 1);
}

TEST_CASE("a delivered call is not sent again, whatever error it gets") {
  virtual_node node;
  node.add("a");
  const auto call = node.call(node.open(), "a__echo");
  const auto& calls = node.servers["a"].calls;
  node.send(calls.at(0),
            compose::error(calls.at(0).request->id(), rpc_code::unsupported_version, "no"));
  CHECK(node.answer_to(call).at_pointer("/error/code") == rpc_code::internal_error);
  CHECK(calls.size() == 1);
}

TEST_CASE("an error that names no request fails the only call that it can mean") {
  virtual_node node;
  node.add("a");
  const auto call = node.call(node.open(), "a__echo");
  node.send(node.servers["a"].calls.at(0), compose::error({}, rpc_code::parse_error, "unreadable"));
  CHECK(node.answer_to(call).at_pointer("/error/message") == "unreadable");
}

TEST_CASE("a project's server works in its project, and with the PATH that it was last given") {
  virtual_node node;
  auto entry = virtual_node::entry("a");
  entry.workspace = "/project";
  node.control(import_servers{"fleet.json", {entry}});
  const auto session = node.open("owner", "/project/src");
  node.call(session, "a__echo");
  auto& server = node.servers["a"];
  CHECK(server.last_start.directory == "/project");

  entry.context.environment["PATH"] = secret{"/mended"};
  node.control(import_servers{"fleet.json", {entry}});
  node.crash(server.calls.at(0));
  node.call(session, "a__echo");
  node.pass(seconds{1});
  CHECK(server.last_start.server->entry.context == entry.context);
}

TEST_CASE("a stopping node lets calls finish for a while, and then fails the rest") {
  virtual_node node;
  node.add("a");
  const auto session = node.open();
  const auto quick = node.call(session, "a__echo");
  const auto slow = node.call(session, "a__echo");
  node.control(stop_node{});
  node.answer(node.servers["a"].calls.at(0), R"({"done":true})");
  CHECK(node.answer_to(quick).at_pointer("/result/done") == true);
  CHECK_FALSE(node.open());
  CHECK_FALSE(node.has_stopped);

  node.pass(limits::drain_time);
  CHECK(failure_of(node.answer_to(slow)).delivered);
  CHECK(node.has_stopped);
}

TEST_CASE("the same inputs make the actors send the same messages") {
  const auto run = [] {
    virtual_node node;
    for (const auto* name : {"c", "a", "b"})
      node.add(name, {.timeout = seconds{1}});
    for (const auto* principal : {"bob", "alice"})
      for (const auto& tool : node.tool_names(node.open(principal)))
        node.call(node.open(principal), tool);
    node.crash(node.servers["b"].calls.at(1));
    node.pass(seconds{2});
    return node.transcript;
  };
  const auto transcript = run();
  CHECK(transcript.size() > 30);
  CHECK(run() == transcript);
}

} // namespace
} // namespace fleetgate::testing
