#include "actors/child/child_actor.hpp"
#include "actors/child/upstream.hpp"
#include "messages/text.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace fleetgate {
namespace {

auto seconds_until(time_point due, time_point now) {
  return std::chrono::ceil<seconds>(due - now).count();
}

/// Not every server answers a ping, so the last attempt asks for a list that it has given before.
rpc_method health_question(const server_traits& traits, bool has_missed) {
  for (const auto which : families)
    if (has_missed && traits.offers[which])
      return terms[which].list;
  return is_modern(traits.version) ? rpc_method::discover : rpc_method::ping;
}

} // namespace

// -- Crashes --------------------------------------------------------------------------------------

/// The server has exited, failed to start, or been given up on.
void child::on_crash(failure problem) {
  fail_calls(problem);
  abandon_lists(problem);
  state_.past.note_failure(problem, now());
  state_.past.expect_restart();
  state_.restarts.on_crash(now(), state_.setup.seed, !is_remote());
  if (is_remote())
    count_failure(problem);
  else
    state_.circuit = {};
  if (state_.restarts.is_parked()) {
    state_.past.note("is parked", now());
    problem.message += "; it keeps failing, so it is parked";
  }
  tell(state_.setup.supervisor,
       child_changed{self(), child_state::failed, std::move(problem), 0, state_.circuit.is_open()});
  close();
}

void child::count_failure(const failure& problem) {
  if (problem.code != failure_code::child_unavailable &&
      problem.code != failure_code::child_timeout)
    return;
  if (problem != state_.past.last_error())
    state_.past.note_failure(problem, now());
  if (!state_.circuit.on_failure(now()))
    return;
  state_.past.note("the breaker opened", now());
  fail_calls(unavailability().value(), which_calls::queued);
  const failure open{failure_code::circuit_open, "its calls keep failing: " + problem.message,
                     true};
  if (state_.phase == link_phase::ready)
    tell(state_.setup.supervisor,
         child_changed{self(), child_state::running, open, state_.process, true});
}

/// Why a call cannot even wait for the server, if so.
std::optional<failure> child::unavailability() const {
  const bool is_down = !is_remote() && state_.restarts.due() > now() + limits::restart_wait &&
                       (state_.phase == link_phase::idle || state_.phase == link_phase::closing);
  if (!is_down && state_.circuit.admits(now()))
    return std::nullopt;
  const auto& server = *state_.setup.server;
  const auto cause = state_.past.last_error().value_or(failure{}).message;
  if (!is_down)
    return failure{failure_code::circuit_open,
                   fmt::format("{} failed {} calls in a row, and gets the next in {} s; the last "
                               "failure was: {}",
                               server.entry.name, limits::breaker_failures,
                               seconds_until(state_.circuit.next_trial(), now()), cause),
                   true};
  return failure{failure_code::child_unavailable,
                 fmt::format("{}; it {} again in {} s, or at: fleetgate restart {}", cause,
                             state_.restarts.is_parked()
                                 ? "keeps failing, so it is parked, and is tried"
                                 : "starts",
                             seconds_until(state_.restarts.due(), now()), shell_word(server.id)),
                 true};
}

void child::on(restart_child /*order*/) {
  state_.restarts = {};
  state_.circuit = {};
  state_.past.note("an operator asked for a restart", now());
  state_.past.expect_restart();
  state_.restart_by = state_.restart_by.value_or(now() + limits::drain_time);
}

/// It keeps only what ties it to others. Its calls may be half changed, so their sessions fail
/// them.
void child::recover(const failure& problem) {
  auto broken = std::exchange(state_, {});
  state_ = {.setup = std::move(broken.setup),
            .phase = broken.phase,
            .link = std::move(broken.link),
            .credentials = std::move(broken.credentials),
            .next_id = broken.next_id,
            .greetings = broken.greetings + 1,
            .lists = std::move(broken.lists),
            .is_wanted = broken.is_wanted,
            .restarts = std::move(broken.restarts),
            .holds_tasks = broken.holds_tasks,
            .past = std::move(broken.past),
            .retire_by = broken.retire_by};
  if (state_.phase == link_phase::ended)
    return;
  tell(state_.setup.supervisor, child_faulted{self(), problem});
  on_crash(problem);
}

// -- Idleness -------------------------------------------------------------------------------------

/// A remote server has no process to end, and a hung one opens the breaker.
void child::check_health() {
  if (!state_.calls.empty() || state_.list_request_open || state_.tasks.has_tasks() ||
      state_.callers.open_questions() > 0 || is_remote())
    return state_.health.on_busy();
  const auto verdict = state_.health.while_idle(now());
  if (verdict == health_check::verdict::hung)
    return on_crash(named({failure_code::child_unavailable,
                           "answered nothing while it was idle, and was ended", true}));
  if (verdict == health_check::verdict::ask)
    tell(state_.link,
         upstream::ask(state_.next_id++, health_question(state_.traits, state_.health.has_missed()),
                       state_.traits.version));
  wake_by(state_.health.due());
}

void child::watch_use() {
  if (!state_.tasks.empty())
    wake_by(state_.tasks.expire(now()));
  if (const bool any = state_.tasks.has_tasks(); std::exchange(state_.holds_tasks, any) != any)
    tell(state_.setup.supervisor, tasks_held{self(), any});
  const auto idle_stop = settings().idle_stop;
  if (!idle_stop || state_.retire_by)
    return;
  if (!state_.calls.empty() || !state_.tasks.empty() || !state_.subscribed.empty() ||
      state_.callers.open_questions() > 0) {
    state_.unused_since = never;
    return;
  }
  // A new child would start at once, and so undo the pause after a crash.
  state_.unused_since = std::max(std::min(state_.unused_since, now()), state_.restarts.due());
  if (now() >= state_.unused_since + *idle_stop) {
    // A session may have a use for it after all, so it says so again after as long.
    state_.unused_since = now();
    tell(state_.setup.supervisor, child_idle{self()});
  }
  wake_by(state_.unused_since + *idle_stop);
}

// -- Inspection -----------------------------------------------------------------------------------

std::string_view child::condition() const {
  if (state_.retire_by)
    return state_.calls.empty() ? "stopping" : "draining";
  if (state_.circuit.is_open())
    return "circuit-open";
  if (state_.phase == link_phase::ready)
    return state_.restart_by ? "draining" : "running";
  if (state_.phase != link_phase::idle)
    return state_.phase == link_phase::closing ? "stopping" : "starting";
  if (state_.restarts.is_parked())
    return "parked";
  return next_start() == never ? "idle" : "restarting";
}

actor_status child::status() const {
  const auto& setup = state_.setup;
  const auto& place = setup.server->entry.workspace.empty() ? setup.directory : std::string{};
  return state_.past.report(
      {.label = fmt::format("{}{}{}", setup.server->id, place.empty() ? "" : " in ", place),
       .state = std::string{condition()},
       .open_calls = state_.calls.size(),
       .process = state_.process});
}

} // namespace fleetgate
