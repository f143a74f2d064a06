#include "actors/child/child_actor.hpp"
#include "actors/child/upstream.hpp"
#include "messages/text.hpp"

#include <boost/algorithm/string/predicate.hpp>
#include <fmt/format.h>

namespace fleetgate {
namespace {

std::string log_hint(const registration& server) {
  return "; see: fleetgate logs " + shell_word(server.id);
}

} // namespace

void child::advance_link() {
  if (state_.retire_by && state_.phase < link_phase::closing)
    advance_retirement(*state_.retire_by);
  if (state_.restart_by && state_.phase < link_phase::closing)
    advance_restart(*state_.restart_by);
  if (state_.phase == link_phase::idle) {
    if (const auto due = next_start(); due <= now())
      open();
    else
      wake_by(due);
  }
  if (state_.phase >= link_phase::opening && state_.phase <= link_phase::confirming)
    advance_start();
  if (state_.phase == link_phase::warming)
    advance_warm_up();
  if (state_.phase == link_phase::ready) {
    if (state_.watch.due() <= now())
      open_watch();
    wake_by(state_.watch.due());
  }
}

void child::advance_retirement(time_point deadline) {
  wake_by(deadline);
  if (now() < deadline && !state_.calls.empty())
    return;
  const auto stopping = named({failure_code::child_unavailable, "was stopped", true});
  fail_calls(stopping);
  abandon_lists(stopping);
  close();
}

/// Calls that have not been sent wait for the new server.
void child::advance_restart(time_point deadline) {
  const bool is_reading = state_.lists.reader() != nullptr;
  if (now() < deadline && state_.phase == link_phase::ready &&
      (state_.calls.has_sent() || is_reading))
    return wake_by(deadline);
  const auto restarted = named({failure_code::child_unavailable, "was restarted", true});
  fail_calls(restarted, which_calls::sent);
  if (is_reading)
    abandon_lists(restarted);
  state_.restart_by.reset();
  if (state_.phase != link_phase::idle)
    close();
}

/// Reaching a remote server costs little, so there only the breaker holds calls back.
time_point child::next_start() const {
  if (state_.lists.is_requested() || (is_remote() && state_.calls.has_queued()))
    return now();
  const bool is_needed = is_remote() ? !state_.subscribed.empty() : state_.is_wanted;
  return is_needed ? state_.restarts.due() : never;
}

void child::advance_start() {
  if (now() >= state_.start_deadline)
    return fail_start(
        {failure_code::child_timeout,
         fmt::format(R"(did not finish its handshake within {:g} s, its "start_timeout_s")",
                     std::chrono::duration<double>{settings().start_timeout}.count()),
         true});
  if (state_.greeting && now() >= state_.phase_deadline) {
    state_.phase_deadline = never;
    follow(state_.greeting->on_silence());
  }
  wake_by(std::min(state_.start_deadline, state_.phase_deadline));
}

void child::advance_warm_up() {
  // Once the server has asked for its roots, it gets all the time that applying them takes.
  const auto roots_done =
      state_.roots_applied == never ? state_.phase_deadline : state_.roots_applied;
  const auto stream_done = state_.watch.is_pending() ? state_.phase_deadline : now();
  if (const auto warm = std::max(roots_done, stream_done); warm > now())
    return wake_by(warm);
  enter(link_phase::ready);
  state_.has_served = true;
  state_.health.on_heard(now());
  state_.past.note(fmt::format("is ready, and speaks {}", to_string(state_.traits.version)), now());
  renew_subscriptions();
  tell(state_.setup.supervisor, child_changed{self(), child_state::running, {}, state_.process});
}

void child::enter(link_phase phase, time_point deadline) {
  state_.phase = phase;
  state_.phase_deadline = deadline;
}

// -- Starting -------------------------------------------------------------------------------------

void child::open() {
  state_.last_words.clear();
  state_.has_served = false;
  state_.past.note_start(now());
  state_.start_deadline = now() + settings().start_timeout;
  enter(link_phase::opening);
  tell(state_.setup.supervisor, child_changed{self(), child_state::starting});
  tell(state_.setup.connector, open_link{state_.setup.server, state_.setup.directory, self(),
                                         state_.setup.is_confined, state_.setup.principal});
}

void child::on(context_changed changed) {
  state_.setup.server = std::move(changed.server);
  state_.restarts = {};
}

void child::on(link_opened opened) {
  state_.link = std::move(opened.link);
  state_.process = opened.process;
  if (state_.phase == link_phase::closing)
    tell(state_.link, close_link{});
  else
    greet();
}

void child::greet() {
  if (state_.phase > link_phase::opening)
    state_.start_deadline = now() + settings().start_timeout;
  if (state_.watch.transfer() != 0)
    tell(state_.link, abort_transfer{state_.watch.transfer()});
  state_.watch = {};
  state_.list_request_open = false;
  const bool declares_roots = !state_.setup.roots.empty() || state_.setup.roots_on_request;
  state_.roots_applied = declares_roots ? never : now();
  state_.binding = {};
  state_.callers.on_greeting();
  state_.level.reset();
  state_.listening = 0;
  ++state_.greetings;
  auto& greeting = state_.greeting.emplace(state_.next_id, declares_roots);
  state_.next_id += handshake::ids_used;
  enter(link_phase::greeting, now() + limits::discover_wait);
  tell(state_.link, greeting.begin(state_.setup.expect_legacy));
}

void child::follow(handshake::step step) {
  if (auto* const request = std::get_if<to_server>(&step)) {
    tell(state_.link, std::move(*request));
  } else if (const auto* const given_up = std::get_if<handshake::given_up>(&step)) {
    fail_start({failure_code::child_unavailable, given_up->cause, true});
  } else if (const auto* const traits = std::get_if<server_traits>(&step)) {
    state_.greeting.reset();
    state_.traits = *traits;
    state_.setup.expect_legacy = !is_modern(traits->version);
    if (is_modern(traits->version)) {
      state_.roots_applied = now();
      return warm_up();
    }
    enter(link_phase::confirming);
    state_.confirmation = state_.next_id++;
    tell(state_.link,
         upstream::notify(state_.confirmation, rpc_method::initialized, traits->version));
  }
}

void child::on(const transfer_accepted& accepted) {
  if (state_.phase == link_phase::confirming && accepted.transfer == state_.confirmation)
    warm_up();
  else if (accepted.transfer == state_.watch.transfer() && state_.watch.on_accepted(now()))
    state_.lists.doubt();
}

void child::warm_up() {
  state_.lists.doubt();
  state_.is_unchecked = settings().pin;
  enter(link_phase::warming, now() + limits::warm_up);
  // A legacy server also uses the stream to ask for roots, and may announce without having said so.
  if (state_.setup.serves_calls && (state_.traits.announces_changes || !state_.subscribed.empty() ||
                                    !is_modern(state_.traits.version)))
    open_watch();
}

void child::open_watch() {
  // One that is acknowledged stays until its successor is, so that no update falls between them.
  if (const auto unsettled = state_.watch.transfer();
      unsettled != 0 && unsettled != state_.listening)
    withdraw(unsettled);
  const auto id = state_.next_id++;
  state_.watch.on_opening(id);
  if (!is_modern(state_.traits.version))
    return tell(state_.link, open_server_stream{id, state_.traits.version});
  tell(state_.link, upstream::ask(id, rpc_method::listen, state_.traits.version, listen_filter()));
}

void child::on(const credentials_used& used) {
  auto& known = state_.credentials.values;
  const auto kept = std::min(known.size(), limits::redacted_credentials);
  known.erase(known.begin(), known.end() - static_cast<std::ptrdiff_t>(kept));
  known.insert(known.end(), used.values.begin(), used.values.end());
}

void child::on(server_logged logged) {
  // Only until the first call: after that the log may hold what another caller sent.
  if (!state_.has_served) {
    const auto names_error = [](const std::string& line) {
      return boost::icontains(line, "error");
    };
    for (const auto& line : logged.lines)
      if (names_error(line) || !names_error(state_.last_words))
        state_.last_words = printable(line, 300);
  }
  tell(state_.setup.log, std::move(logged));
}

// -- Ending ---------------------------------------------------------------------------------------

void child::fail_start(failure problem) {
  problem.delivered = false;
  problem = named(std::move(problem));
  if (needs_login(problem))
    return await_login(problem);
  if (!state_.last_words.empty())
    problem.message +=
        fmt::format(R"(; it said "{}"{})", state_.last_words, log_hint(*state_.setup.server));
  on_crash(std::move(problem));
}

/// That is no crash, and the link in the failure is for its callers alone.
void child::await_login(const failure& problem) {
  fail_calls(problem);
  abandon_lists(problem);
  state_.past.note("needs a login", now());
  state_.is_wanted = false;
  // Or a subscription would have it knock without a pause.
  if (is_remote())
    state_.restarts.on_crash(now(), state_.setup.seed, false);
  tell(state_.setup.supervisor, child_changed{self(), child_state::failed});
  close();
}

void child::close() {
  state_.greeting.reset();
  if (state_.link)
    tell(state_.link, close_link{});
  if (state_.phase != link_phase::idle)
    return enter(link_phase::closing);
  if (state_.retire_by) {
    enter(link_phase::ended);
    state_.callers = {};
    state_.subscribed = {};
    state_.tasks = {};
    cancel_wake_up();
    tell(std::exchange(state_.setup.supervisor, nullptr),
         child_changed{self(), child_state::ended});
  }
}

void child::on(const link_closed& closed) {
  const auto phase = state_.phase;
  state_.link = nullptr;
  state_.watch = {};
  state_.process = 0;
  state_.tasks = {};
  enter(link_phase::idle);
  if (phase == link_phase::closing)
    return;
  if (closed.refusal)
    return fail_start(*closed.refusal);
  if (state_.greeting && state_.greeting->opened_with_discover()) {
    // Some legacy servers exit on a request that they do not know. That is no crash.
    state_.setup.expect_legacy = true;
    state_.greeting.reset();
    return;
  }
  if (phase != link_phase::ready)
    return fail_start({failure_code::child_unavailable, closed.cause, true});
  auto problem = named({failure_code::child_unavailable, closed.cause, true});
  problem.message += log_hint(*state_.setup.server);
  on_crash(std::move(problem));
}

void child::on(claim_holds renewed) {
  state_.claimed_until = renewed.until;
}

void child::on(retire order) {
  state_.retire_by = std::min(state_.retire_by.value_or(never), order.deadline);
}

} // namespace fleetgate
