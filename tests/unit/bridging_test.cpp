#include "actors/child/addressees.hpp"
#include "actors/child/roots_binding.hpp"
#include "actors/generation/mirrored_parameters.hpp"
#include "actors/session/input.hpp"
#include "actors/session/outbox.hpp"
#include "messages/wire/compose.hpp"
#include "tests/unit/virtual_node.hpp"

#include <fmt/format.h>

namespace fleetgate::testing {
namespace {

using texts = std::vector<std::string>;

/// Handles that stand for sessions and clients. Nothing is sent to them.
struct strangers {
  struct deaf {
    void on(const auto& /*message*/) {}
  };

  actor_host actors;
  stepped_loop home{actors.system()};
  session_handle alice = spawn_fake<session_handle>(home, std::make_shared<deaf>());
  session_handle bob = spawn_fake<session_handle>(home, std::make_shared<deaf>());
  client_handle client = spawn_fake<client_handle>(home, std::make_shared<deaf>());

  strangers() { home.settle(); }
};

struct child_with_calls : strangers {
  addressees callers;
  call_table calls;
  time_point now;

  start_call send(std::uint64_t id, const session_handle& session, bool is_legacy) {
    start_call order{session, id,
                     compose::as_message(compose::request(id, rpc_method::tools_call, "{}"))};
    order.capabilities = is_legacy ? bytes{"{}"} : bytes{};
    callers.on_call(order);
    calls.enqueue(id, {order});
    calls.send_next(limits::concurrent_calls);
    return order;
  }

  /// The exchange that a log message goes to, or -1 for none.
  [[nodiscard]] long addressee_of_log(std::uint64_t stream = 0) const {
    const auto found = callers.find(
        *compose::as_message(compose::notification(rpc_method::log_message)), stream, calls, now);
    return found ? static_cast<long>(found->exchange) : -1;
  }
};

TEST_CASE_FIXTURE(child_with_calls,
                  "with two callers' calls open, only a stream says whose a message is") {
  send(1, alice, true);
  CHECK(addressee_of_log() == 1);
  send(2, bob, true);
  CHECK(addressee_of_log() == -1);
  CHECK(addressee_of_log(2) == 2);

  // Alice's call may go on working while it waits for her, and Bob must not get what it says.
  callers.on_asked("0", {alice, 1, 1}, now);
  now += seconds{1};
  CHECK(addressee_of_log() == -1);
}

TEST_CASE_FIXTURE(child_with_calls, "a cancelled call keeps a message in doubt for ten seconds") {
  callers.on_withdrawn(send(1, alice, true), now);
  calls.take(1);
  send(2, bob, true);
  now += limits::cancellation_echo - milliseconds{1};
  CHECK(addressee_of_log() == -1);
  now += milliseconds{1};
  CHECK(addressee_of_log() == 2);
}

TEST_CASE_FIXTURE(child_with_calls,
                  "a call that waits for its user does not block that session's next") {
  send(1, alice, false);
  send(2, alice, false);
  CHECK(addressee_of_log() == -1);
  callers.on_asked("0", {alice, 1, 1}, now);
  now += limits::question_burst;
  CHECK(addressee_of_log() == 2);
  CHECK(callers.on_settled("0").value().exchange == 1);
  CHECK(addressee_of_log() == -1);
}

TEST_CASE_FIXTURE(child_with_calls,
                  "between calls a message goes only to a session that made them all") {
  send(1, alice, true);
  calls.take(1);
  CHECK(addressee_of_log() == 0);
  send(2, bob, true);
  calls.take(2);
  CHECK(addressee_of_log() == -1);
}

TEST_CASE_FIXTURE(child_with_calls,
                  "a task id that a server gives out again is closed to its earlier owner") {
  const auto asked_by = [](std::string principal) {
    return start_call{.request =
                          compose::as_message(compose::request(1, rpc_method::task_get, "{}")),
                      .target = bytes{R"("1")"},
                      .principal = std::move(principal)};
  };
  callers.on_task("1", asked_by("alice"));
  CHECK_FALSE(callers.names_foreign_task(asked_by("alice")));
  callers.on_task("1", asked_by("bob"));
  CHECK(callers.names_foreign_task(asked_by("alice")));
}

TEST_CASE("a server with calls of unknown roots open is not bound to another call's") {
  constexpr std::string_view one = R"({"roots":[{"uri":"file:///one"}]})";
  roots_binding binding;
  binding.on_asked(nullptr);
  CHECK_FALSE(binding.admits("", true));
  CHECK_FALSE(binding.admits(one, false));
  REQUIRE(binding.admits(one, true));
  binding.bind(one);
  CHECK(binding.admits(one, false));
  CHECK_FALSE(binding.admits(R"({"roots":[{"uri":"file:///two"}]})", true));
}

TEST_CASE("a sampling request is made readable for an old client") {
  CHECK(
      input::for_legacy_client(
          rpc_method::sample,
          R"({"messages":[{"role":"user","content":[{"type":"text","text":"a"},{"type":"audio","mimeType":"x"}]}]})",
          "1", protocol_version::v2024_11_05) ==
      R"j({"messages":[{"role":"user","content":{"type":"text","text":"a"}},{"role":"user","content":)j"
      R"j({"type":"text","text":"Audio (x), which this client's protocol version cannot carry"}}]})j");
}

texts events_in(const std::vector<delivery>& deliveries) {
  texts events;
  for (const auto& [client, message] : deliveries)
    events.push_back(fmt::format("{} {} {}", message.exchange, message.event, message.text.str()));
  return events;
}

TEST_CASE_FIXTURE(strangers, "a broken stream is resumed after the last event seen, for a time") {
  outbox out{true};
  const exchange call{client, 7};
  const time_point now;
  CHECK(events_in(out.send(call, {7, splice{"a"}, false}, now)) == texts{"7 7-1 a"});
  out.send(call, {7, splice{"b"}, false}, now);
  CHECK(out.on_dropped(7));
  CHECK(out.send(call, {7, splice{"answer"}}, now).empty());
  CHECK(events_in(out.open({client, 9}, "7-1")) == texts{"9 7-2 b", "9 7-3 answer"});

  CHECK(out.expire(now) == now + limits::kept_stream_time);
  CHECK(out.expire(now + limits::kept_stream_time) == never);
  CHECK(out.open({client, 10}, "7-1").at(0).message.status == answer_status::bad_request);
}

TEST_CASE_FIXTURE(strangers, "notices wait for a standing stream, up to a limit") {
  outbox out{true};
  for (std::size_t count = 0; count < 2 * limits::kept_events; ++count)
    CHECK(out.send({}, {outbox::standing, splice{std::to_string(count)}, false}, {}).empty());
  const auto events = events_in(out.open({client, 1}, ""));
  CHECK(events.size() == limits::kept_events);
  CHECK(events.back() == "1 0-512 511");
}

TEST_CASE("a question needs the capability of its own mode") {
  const auto missing = [](std::string_view capabilities, rpc_method method,
                          std::string_view params) {
    return input::missing_capability(capabilities, method, params).value_or("none");
  };
  CHECK(missing("{}", rpc_method::elicit, "{}") == "elicitation");
  CHECK(missing(R"({"elicitation":{}})", rpc_method::elicit, "{}") == "none");
  CHECK(missing(R"({"elicitation":{}})", rpc_method::elicit, R"({"mode":"url"})") ==
        "elicitation.url");
  CHECK(missing(R"({"elicitation":{"url":{}}})", rpc_method::elicit, "{}") == "elicitation.form");
  CHECK(missing(R"({"sampling":{}})", rpc_method::sample, R"({"tools":[]})") == "sampling.tools");
  CHECK(missing(R"({"tools":{}})", rpc_method::tools_call, "{}") == "unknown");
}

TEST_CASE("a header mark counts only where properties alone lead to it") {
  const auto marks = [](std::string_view properties) {
    return mirrored_parameters(
        fmt::format(R"({{"inputSchema":{{"properties":{{{}}}}}}})", properties));
  };
  const auto nested = marks(R"("a":{"properties":{"b":{"type":"integer","x-mcp-header":"B"}}})");
  REQUIRE(nested.has_value());
  CHECK(nested->at(0).path == texts{"a", "b"});
  CHECK(marks(R"("a":{"items":{"type":"string","x-mcp-header":"A"}})").has_error());
  CHECK(marks(R"("a":{"type":"number","x-mcp-header":"A"})").has_error());
  CHECK(marks(R"("a":{"type":"string","x-mcp-header":"A\r\nB"})").has_error());
}

} // namespace
} // namespace fleetgate::testing
