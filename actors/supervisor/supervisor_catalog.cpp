#include "actors/generation/generation.hpp"
#include "actors/supervisor/control_rules.hpp"
#include "actors/supervisor/edits.hpp"
#include "actors/supervisor/supervisor_actor.hpp"
#include "messages/text.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace fleetgate {
namespace {

/// A change to many things is one entry for each that it changed.
std::vector<audit_entry> entries_for(const pending_edit& edit) {
  auto whole = control_rules::entry_for(edit.request);
  const auto* const problem = std::get_if<failure>(&edit.report);
  whole.outcome = problem != nullptr ? to_string(problem->code) : "ok";
  if (const auto* const approval = std::get_if<approval_report>(&edit.report)) {
    whole.server = approval->server;
    whole.detail = fmt::to_string(fmt::join(approval->tools, " "));
  }
  if (const auto* const order = std::get_if<create_token>(&edit.request.command))
    whole.detail = "profile " + printable(order->token.profile, limits::plain_name_length);
  if (const auto* const order = std::get_if<change_widget>(&edit.request.command);
      order != nullptr && order->wanted && order->wanted->is_allowed)
    whole.detail =
        printable(fmt::format("allows {} of {}", order->wanted->tool, order->wanted->server));
  const auto* const imported = std::get_if<import_report>(&edit.report);
  if (imported == nullptr)
    return {whole};
  std::vector<audit_entry> entries;
  for (const auto& [outcomes, noun] : {std::pair{&imported->outcomes, "server "},
                                       {&imported->profiles, "profile "},
                                       {&imported->declared, ""}}) {
    for (const auto& [name, action, refusal] : *outcomes) {
      if (action == import_action::unchanged)
        continue;
      const bool is_server = outcomes == &imported->outcomes;
      auto& entry = entries.emplace_back(whole);
      entry.server = is_server ? printable(name) : "";
      entry.outcome = refusal ? to_string(refusal->code) : "ok";
      entry.detail = fmt::format("{} {}{}", boost::describe::enum_to_string(action, ""), noun,
                                 printable(name));
    }
  }
  return entries;
}

std::vector<std::string> held_tools(const snapshot& catalog, const listing_key& key) {
  std::vector<std::string> held;
  if (const auto listed = catalog.listing_for(key))
    for (const auto& tool : listed->components[family::tools])
      if (tool.lifecycle == component_lifecycle::held)
        held.push_back(tool.key);
  return held;
}

std::set<listing_key> changed_principal_scopes(const snapshot& before, const snapshot& after) {
  std::set<listing_key> changed;
  for (const auto& [one, other] : {std::pair{&before, &after}, {&after, &before}})
    for (const auto& [key, listed] : one->listings)
      if (!key.scope.empty() && key.scope == key.principal() && other->find_listing(key) != listed)
        changed.insert(key);
  return changed;
}

/// How an acknowledgement differs from its candidate, if it does.
std::optional<std::string> discrepancy(const generation_stamp& written,
                                       const generation_stamp& candidate) {
  if (written.number != candidate.number)
    return fmt::format("acknowledged generation {} for {}", written.number, candidate.number);
  if (written.digest != candidate.digest)
    return "acknowledged another digest";
  if (written.family_digests != candidate.family_digests)
    return "did not acknowledge all four families as they were sent";
  return std::nullopt;
}

} // namespace

// -- Gathering ------------------------------------------------------------------------------------

void supervisor::on(lists_read read) {
  auto* const record = state_.children.find(read.child);
  if (record == nullptr)
    return;
  if (record->is_examined) {
    tell(read.child, lists_settled{});
    return finish_examination(*record, read);
  }
  const auto& server = *record->server;
  const bool is_probe = read.requested && record->probing;
  const listing_key key{server.id, record->scope};
  if (is_probe && key.scope.empty() && read.problem && needs_login(*read.problem) &&
      !(read.lists && read.lists->pages[family::tools]))
    read = {.child = read.child, .lists = login_lists(server), .requested = true};
  // Its login may have ended meanwhile.
  if (is_probe && !key.scope.empty() && !state_.logins.contains(key))
    read.lists.reset();
  // A child that is being replaced must not overwrite what its successor has listed.
  if (read.lists && !record->retired) {
    state_.gathering.listings[key] = {server.revision, *read.lists};
    state_.gathering.stale_listings.erase(key);
  }
  state_.gathering.readings.push_back(
      {read.child, server.id, record->scope, read.requested, is_probe && read.lists});
  if (read.requested) {
    ++state_.notes[server.id].unpublished;
    record->reading = false;
  }
  if (is_probe) {
    state_.probes.on_finished(key);
    if (key.scope.empty())
      note_probe(*record, read);
    else
      note_login_probe(key, read);
    record->probing = false;
    retire_if_unused(*record);
  }
}

/// A private listing whose child has gone shows what is no longer there, or hides what is.
void supervisor::drop_if_orphaned(const listing_key& key) {
  const auto feeds_it = [&](const child_record* record) {
    return record->scope == key.scope && record->state == child_state::running && !record->retired;
  };
  if (!key.scope.empty() && !state_.stopping && !state_.logins.contains(key) &&
      !is_fed_elsewhere(key) &&
      std::ranges::none_of(state_.children.of_server(key.server), feeds_it))
    state_.gathering.stale_listings.insert(key);
}

void supervisor::note_probe(const child_record& record, const lists_read& read) {
  const auto& id = record.server->id;

  const auto current = state_.catalog->servers.find(id);
  if (current == state_.catalog->servers.end() ||
      current->second->revision != record.server->revision)
    return;
  auto& notes = state_.notes[id];
  notes.problem = read.problem;
  notes.problem_is_partial = read.problem && read.lists;
  if (read.problem && read.problem->code == failure_code::child_timeout)
    notes.flip_era = !notes.flip_era;
  if (read.problem && (read.problem->retryable || !read.lists))
    state_.probes.retry_later({id}, now());
  else
    state_.probes.forget({id});
}

// -- Candidate, write, acknowledgement ------------------------------------------------------------

/// Never while an operator, a user or a call waits for the batch.
bool supervisor::should_gather_more() const {
  const auto& batch = state_.gathering;
  return state_.probes.has_queue() && now() < state_.gather_until && !state_.stopping &&
         batch.edits.empty() && batch.logins.empty() &&
         std::ranges::all_of(batch.readings, &pending_reading::requested);
}

void supervisor::begin_commit() {
  auto& batch = state_.committing
                    .emplace(open_commit{.batch = std::exchange(state_.gathering, {}),
                                         .base = state_.catalog})
                    .batch;
  // A member may have to begin again.
  blueprint plan{state_.catalog, *state_.catalog,
                 is_member() ? batch.listings : std::exchange(batch.listings, {}),
                 state_.last_number + 1};
  for (auto& edit : batch.edits)
    edit.report = edits::apply(plan.draft, edit.request.command, plan.number);
  for (const auto& key : batch.stale_listings) {
    plan.draft.listings.erase(key);
    plan.listings.erase(key);
  }
  state_.committing->generation = spawn_generation(background_, std::move(plan), self());
}

void supervisor::on(candidate_built built) {
  if (!state_.committing)
    return;
  if (built.problem)
    return finish_commit(built.problem);
  if (state_.committing->base != state_.catalog)
    return commit_again();
  // An edit that changes nothing here may have been made on a catalog that is out of date.
  if (built.candidate == state_.catalog && state_.store_agrees &&
      (!is_member() || state_.committing->batch.edits.empty()))
    return finish_commit(std::nullopt);
  state_.last_number = std::max(state_.last_number, built.candidate->stamp.number);
  state_.committing->candidate = built.candidate;
  state_.committing->changes = std::move(built.changes);
  state_.committing->deadline = now() + limits::acknowledgement_wait;
  wake_by(state_.committing->deadline);
  tell(state_.adapters.store, commit{++state_.commit_ticket, std::move(built.candidate),
                                     state_.store_agrees ? state_.catalog : nullptr, self()});
  // A cluster's store is never overwritten. It says what it holds.
  state_.store_agrees = is_member();
}

void supervisor::on(const commit_acknowledged& acknowledged) {
  if (!state_.committing || !state_.committing->candidate ||
      acknowledged.ticket != state_.commit_ticket)
    return;
  if (const auto cause = discrepancy(acknowledged.written, state_.committing->candidate->stamp))
    return fail_unreconciled(*cause);
  state_.store_agrees = true;
  if (state_.committing->candidate != state_.catalog)
    publish(state_.committing->candidate, state_.committing->generation);
  if (auto& changes = state_.committing->changes; !changes.empty())
    tell(state_.adapters.audit, confirm_change{std::move(changes)});
  finish_commit(std::nullopt);
}

void supervisor::on(const commit_failed& failed) {
  if (!state_.committing || !state_.committing->candidate || failed.ticket != state_.commit_ticket)
    return;
  if (failed.problem.code == failure_code::catalog_generation_stale)
    commit_again();
  else
    finish_commit(failed.problem);
}

/// Another node has committed first. The batch goes before what has gathered since.
void supervisor::commit_again() {
  auto batch = std::exchange(state_.committing, std::nullopt).value().batch;
  auto& later = state_.gathering;
  later.edits.insert(later.edits.begin(), batch.edits.begin(), batch.edits.end());
  later.readings.insert(later.readings.begin(), batch.readings.begin(), batch.readings.end());
  later.logins.insert(later.logins.begin(), batch.logins.begin(), batch.logins.end());
  for (const auto& key : batch.stale_listings)
    if (!later.listings.contains(key))
      later.stale_listings.insert(key);
  later.listings.merge(batch.listings);
}

void supervisor::on(wake_up /*notice*/) {
  if (state_.orphans_due <= now()) {
    state_.orphans_due = never;
    for (const auto& [key, listed] : state_.catalog->listings)
      drop_if_orphaned(key);
  }
  wake_by(state_.orphans_due);
  end_lapsed_leases();
  end_late_examinations();
  if (!state_.committing)
    return;
  if (state_.committing->deadline <= now())
    fail_unreconciled(
        fmt::format("acknowledged nothing within {} s", limits::acknowledgement_wait.count()));
  else
    wake_by(state_.committing->deadline);
}

void supervisor::fail_unreconciled(std::string_view cause) {
  finish_commit(
      failure{failure_code::reingestion_unreconciled,
              fmt::format("The store {}, so generation {} is still served; check {}, "
                          "then repeat the change",
                          cause, state_.catalog->stamp.number, is_member() ? "etcd" : "its disk"),
              true});
}

// -- Publication ----------------------------------------------------------------------------------

void supervisor::publish(snapshot_ptr catalog, generation_handle generation) {
  const auto before = std::exchange(state_.catalog, std::move(catalog));
  state_.generation = std::move(generation);
  visible_parts_.clear();
  state_.past.note(fmt::format("published generation {}", state_.catalog->stamp.number), now());
  const bool profiles_changed = before->profiles != state_.catalog->profiles;
  for (const auto& [id, session] : state_.sessions)
    tell(session, generation_published{state_.generation, profiles_changed});
  if (profiles_changed || before->tokens != state_.catalog->tokens)
    for (const auto& doorkeeper : state_.doorkeepers)
      tell_tokens(doorkeeper);

  tell(state_.adapters.finder, catalog_changed{state_.catalog});
  for (const auto& key : changed_principal_scopes(*before, *state_.catalog))
    read_within(key, false);
  if (before->servers != state_.catalog->servers || before->tokens != state_.catalog->tokens)
    tell(state_.adapters.vault, catalog_changed{state_.catalog, self()});

  for (const auto& [id, old] : before->servers) {
    const auto current = state_.catalog->servers.find(id);
    const bool is_gone = current == state_.catalog->servers.end();
    if (!is_gone && current->second->revision == old->revision) {
      if (current->second != old)
        for (const auto* const record : state_.children.of_server(id))
          if (record->server->revision == old->revision)
            tell(record->child, context_changed{current->second});
      continue;
    }
    state_.probes.forget({id});
    state_.leases.forget(id);
    if (is_gone)
      tell(state_.adapters.log, forget_log{id});
    // Sessions let go of the others. A probe that hangs on a mistake must not hold up the entry
    // that mends it, and nobody can reach these tasks any more.
    for (auto* const record : state_.children.of_server(id)) {
      record->holds_tasks = false;
      if (record->grants == 0 && !std::exchange(record->retired, true))
        tell(record->child, retire{});
    }
  }
}

void supervisor::finish_commit(const std::optional<failure>& problem) {
  auto batch = std::exchange(state_.committing, std::nullopt).value().batch;
  state_.survey_is_due = true;
  state_.gather_until =
      now() + (limits::probe_gathering * (1 + (std::ssize(state_.catalog->servers) / 1000)));
  if (problem)
    state_.past.note_failure(*problem, now());
  if (problem && !batch.stale_listings.empty()) {
    state_.orphans_due = std::min(state_.orphans_due, now() + limits::orphan_grace);
    wake_by(state_.orphans_due);
  }
  for (auto& edit : batch.edits) {
    if (problem)
      edit.report = *problem;
    confirm(std::move(edit));
  }
  for (const auto& reading : batch.readings)
    settle(reading, problem);
  for (const auto& [login, unread] : batch.logins)
    settle_login({login, problem ? problem : unread});
  std::erase_if(state_.notes, [&](const auto& entry) {
    return entry.second.unpublished == 0 && !state_.catalog->servers.contains(entry.first);
  });
}

void supervisor::confirm(pending_edit edit) {
  if (auto* const listed = std::get_if<catalog_report>(&edit.report)) {
    listed->catalog = state_.catalog;
  } else if (auto* const imported = std::get_if<import_report>(&edit.report)) {
    imported->stamp = state_.catalog->stamp;
    follow_up(*imported);
  }
  auto entries = entries_for(edit);
  const auto* const restored = std::holds_alternative<import_report>(edit.report)
                                   ? std::get_if<restore_catalog>(&edit.request.command)
                                   : nullptr;
  confirm_change confirmation{std::move(entries), edit.request.from, {std::move(edit.report)}};
  if (restored != nullptr)
    tell(state_.adapters.vault, restore_logins{restored->logins, std::move(confirmation)});
  else
    tell(state_.adapters.audit, std::move(confirmation));
}

void supervisor::follow_up(const import_report& imported) {
  for (const auto& [id, action, refusal] : imported.outcomes) {
    const auto server = state_.catalog->servers.find(id);
    if (refusal || server == state_.catalog->servers.end())
      continue;
    renew_lease(id);
    // Importing again is also how a user retries a server that failed. Renewing a lease is not.
    if (action != import_action::unchanged ||
        (state_.notes[id].problem && !server->second->entry.settings.lease))
      want_probe(id);
  }
}

void supervisor::renew_lease(const std::string& id) {
  if (const auto lease = state_.catalog->servers.at(id)->entry.settings.lease) {
    const auto end = now() + *lease + (is_member() ? limits::member_deafness : seconds{});
    state_.leases.renew(id, end);
    wake_by(end);
  }
}

void supervisor::end_lapsed_leases() {
  for (const auto& id : state_.leases.take_lapsed(now(), now() + limits::probe_first_pause))
    if (const auto server = state_.catalog->servers.find(id);
        server != state_.catalog->servers.end() && !state_.cluster.view.problem)
      state_.gathering.edits.push_back(
          {{.command = remove_server{{id}, server->second->sources.front()}}});
  wake_by(state_.leases.next_lapse());
}

void supervisor::settle(const pending_reading& reading, const std::optional<failure>& problem) {
  tell(reading.child, lists_settled{held_tools(*state_.catalog, {reading.server, reading.scope})});
  auto& notes = state_.notes[reading.server];
  if (reading.requested)
    --notes.unpublished;
  if (problem) {
    notes.problem = problem;
    notes.problem_is_partial = false;
    // The probe also has the running children read again.
    state_.probes.retry_later({reading.server}, now());
  } else if (reading.is_base) {
    read_within({reading.server, reading.scope}, true);
  }
}

/// What is private is private by how it differs from the wider scope, which may have changed.
void supervisor::read_within(const listing_key& base, bool includes_base) {
  if (base.scope.empty())
    probe_logins(base.server);
  for (auto* const record : state_.children.of_server(base.server)) {
    const bool is_within =
        base.scope.empty() ? !record->scope.empty() : record->principal == base.scope;
    if (is_within && (includes_base || record->scope != base.scope) && !record->retired &&
        !record->probing && record->state == child_state::running) {
      record->reading = true;
      tell(record->child, read_lists{});
    }
  }
}

void supervisor::on(watch_tokens request) {
  tell_tokens(request.doorkeeper);
  state_.doorkeepers.push_back(std::move(request.doorkeeper));
}

void supervisor::tell_tokens(const doorkeeper_handle& doorkeeper) const {
  tokens_changed notice{.profiles = state_.catalog->profiles};
  for (const auto& [name, token] : state_.catalog->tokens)
    notice.tokens.push_back(token);
  tell(doorkeeper, std::move(notice));
}

} // namespace fleetgate
