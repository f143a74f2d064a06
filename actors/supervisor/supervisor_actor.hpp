#pragma once

#include "actors/generation/candidate.hpp"
#include "actors/rules/history.hpp"
#include "actors/session/reference_memory.hpp"
#include "actors/supervisor/agent_tally.hpp"
#include "actors/supervisor/child_roster.hpp"
#include "actors/supervisor/cluster_state.hpp"
#include "actors/supervisor/lease_table.hpp"
#include "actors/supervisor/placement.hpp"
#include "actors/supervisor/probe_schedule.hpp"
#include "actors/supervisor/supervisor.hpp"
#include "messages/catalog_messages.hpp"
#include "messages/control_messages.hpp"
#include "messages/fleet_actor.hpp"
#include "messages/link_messages.hpp"
#include "messages/login_messages.hpp"
#include "messages/search_messages.hpp"
#include "messages/session_messages.hpp"

namespace fleetgate {

/// What the supervisor knows of a server beyond the catalog.
struct server_notes {
  /// Why its last probe, or its last child, failed.
  std::optional<failure> problem;
  /// It works, but one of its lists could not be read.
  bool problem_is_partial = false;
  /// Reports of requested readings that are not yet published.
  std::size_t unpublished = 0;
  /// Until when its first probe holds back readiness.
  time_point awaited_until;
  /// A handshake that timed out is tried from the other end next time.
  bool flip_era = false;
  std::uint64_t restarts = 0;
};
BOOST_DESCRIBE_STRUCT(server_notes, (),
                      (problem, problem_is_partial, unpublished, awaited_until, flip_era, restarts))

/// A child's report on its way through a batch.
struct pending_reading {
  child_handle child;
  std::string server;
  std::string scope;
  bool requested = false;
  /// Whether a probe has brought it, so that the scopes within its own may differ from it anew.
  bool is_base = false;
};
BOOST_DESCRIBE_STRUCT(pending_reading, (), (child, server, scope, requested, is_base))

/// An operator's edit, and what to report if it is published.
struct pending_edit {
  control_request request;
  control_report report;
};
BOOST_DESCRIBE_STRUCT(pending_edit, (), (request, report))

/// The changes that go into one generation. They gather while the one before is being written.
struct change_batch {
  std::vector<pending_edit> edits;
  std::vector<pending_reading> readings;
  std::map<listing_key, listing_change> listings;
  /// Private listings that no child will serve again.
  std::set<listing_key> stale_listings;
  /// The changes to logins that these complete.
  std::vector<login_settled> logins;

  [[nodiscard]] bool empty() const {
    return edits.empty() && readings.empty() && stale_listings.empty() && logins.empty();
  }
};
BOOST_DESCRIBE_STRUCT(change_batch, (), (edits, readings, listings, stale_listings, logins))

/// A batch between its candidate and its publication.
struct open_commit {
  change_batch batch;
  generation_handle generation;
  /// Null until it is built.
  snapshot_ptr candidate;
  time_point deadline = never;
  /// For the audit log, if it is published.
  std::vector<audit_entry> changes;
  /// What it is built on. In a cluster, another generation may be served by now.
  snapshot_ptr base;
};
BOOST_DESCRIBE_STRUCT(open_commit, (), (batch, generation, candidate, deadline, changes, base))

struct open_refresh {
  operator_handle from;
  std::set<std::string> servers;
  /// Those of them that are not yet done.
  std::set<std::string> awaited;
  std::string digest_before;
  access rights;
  std::string principal;
  /// The other nodes that have yet to restart their children.
  std::size_t members_awaited = 0;
  /// Set if another node waits. It waits for no more than this, as this node may be waiting for it.
  std::optional<probe_for_member> for_member;
};
BOOST_DESCRIBE_STRUCT(open_refresh, (),
                      (from, servers, awaited, digest_before, rights, principal, members_awaited,
                       for_member))

struct supervisor_state {
  node_adapters adapters;
  fleet_policy policy;
  snapshot_ptr catalog;
  generation_handle generation;
  /// The highest number that the store may have seen, so that no number gets two digests.
  std::uint64_t last_number = 0;
  std::uint64_t commit_ticket = 0;
  /// Whether the store is known to hold `catalog` and nothing else.
  bool store_agrees = true;
  change_batch gathering;
  std::optional<open_commit> committing;
  /// Until when the lists of probes wait for those of the probes behind them.
  time_point gather_until;

  /// By actor id.
  std::map<std::uint64_t, session_handle> sessions;
  /// By principal, so that a link or a task outlives the session in which it was given.
  std::map<std::string, reference_memory> references;
  child_roster children;
  probe_schedule probes;
  lease_table leases;
  /// What the vault holds. The listing of a login stays without a child.
  std::set<listing_key> logins;
  /// Those of them whose lists have yet to be read.
  std::set<listing_key> new_logins;
  /// Why the last probe or child under a login failed, unless another login would mend it.
  std::map<listing_key, failure> login_problems;
  /// By server id.
  std::map<std::string, server_notes> notes;
  std::vector<open_refresh> refreshes;
  std::vector<doorkeeper_handle> doorkeepers;
  /// When to drop the private listings that a restart, or a failed write, has left without a child.
  time_point orphans_due = never;
  agent_tally agents;
  /// Whether the surveyor is ready for a survey, and whether one would tell it anything new.
  bool survey_is_wanted = true;
  bool survey_is_due = true;
  bool was_ready = false;
  bool stopping = false;
  history past;
  cluster_state cluster;
};
BOOST_DESCRIBE_STRUCT(supervisor_state, (),
                      (adapters, policy, catalog, generation, last_number, commit_ticket,
                       store_agrees, gathering, committing, gather_until, sessions, references,
                       children, probes, leases, logins, new_logins, login_problems, notes,
                       refreshes, doorkeepers, orphans_due, agents, survey_is_wanted, survey_is_due,
                       was_ready, stopping, past, cluster))

inline failure node_stopping() {
  return {failure_code::node_unavailable, "The node is stopping", true};
}

/// supervisor.cpp has its sessions and its own life, supervisor_children.cpp its children,
/// supervisor_catalog.cpp the way of a change to its publication, supervisor_logins.cpp users'
/// logins to servers, supervisor_control.cpp what operators ask, supervisor_reports.cpp how the
/// fleet is, supervisor_examinations.cpp fresh starts for a doctor, supervisor_graph.cpp what it
/// tells the graph, supervisor_claims.cpp which node runs what, and supervisor_cluster.cpp what
/// other nodes have done.
class supervisor : public fleet_actor<supervisor, supervisor_handle, supervisor_state> {
public:
  /// Generations are spawned on `background`, or at home if that is null.
  supervisor(birth origin, supervisor_state state, loop* background = nullptr)
    : fleet_actor(origin, std::move(state)),
      background_(background != nullptr ? *background : origin.home) {}

  void on(start_up order);
  void on(const open_session& request);
  void on(const session_ended& ended);
  void on(const references_given& given);
  void on(const find_reference& request);
  void on(const search_tools& order);
  void on(const show_fleet& order);
  void on(const need_child& request);
  void on(const release_child& release);
  void on(child_changed changed);
  void on(lists_read read);
  void on(const child_idle& idle);
  void on(const tasks_held& held);
  void on(const child_faulted& faulted);
  void on(candidate_built built);
  void on(const commit_acknowledged& acknowledged);
  void on(const commit_failed& failed);
  void on(const need_login& request);
  void on(const logins_held& held);
  void on(const login_changed& changed);
  void on(const control_request& request);
  void on(watch_tokens request);
  void on(want_survey request);
  void on(cluster_changed changed);
  void on(const claims_changed& changed);
  void on(const claim_settled& settled);
  void on(claim_holds renewed);
  void on(claims_lost notice);
  void on(const catalog_arrived& arrived);
  void on(const member_needs_child& request);
  void on(const member_probed& answer);
  void on(const lease_renewed& renewed);
  void on(shut_down order);
  void on(wake_up notice);
  void after_message();

  static void turn_down(const open_session& request, const failure& problem);
  static void turn_down(const need_child& request, const failure& problem);
  static void turn_down(const member_needs_child& request, const failure& problem);
  static void turn_down(const search_tools& order, const failure& problem);
  static void turn_down(const show_fleet& order, const failure& problem);
  static void turn_down(const control_request& request, const failure& problem);
  void recover(const failure& problem);
  [[nodiscard]] actor_status status() const;

private:
  void provide_child(const waiting_need& wanted);
  child_record& child_for(const registration_ptr& server, const audience* who,
                          const std::string& principal);
  child_record& add_child(const registration_ptr& server, const audience* who,
                          const std::string& user, std::string key);
  [[nodiscard]] std::optional<failure> lack_of_room(const registration& server,
                                                    const audience& who) const;
  [[nodiscard]] std::optional<failure> lack_of_confinement(const registration& server,
                                                           const std::string& principal) const;
  static void retire_if_unused(child_record& record);
  void start_probes();
  void start_probe(const listing_key& probe);
  void want_probe(const std::string& server);
  void finish_stopping();

  std::optional<failure> begin_examination(const std::string& id, const control_request& request);
  void finish_examination(child_record& record, const lists_read& read) const;
  void end_late_examinations();

  [[nodiscard]] bool should_gather_more() const;
  void begin_commit();
  void publish(snapshot_ptr catalog, generation_handle generation);
  void commit_again();
  void finish_commit(const std::optional<failure>& problem);
  void confirm(pending_edit edit);
  void follow_up(const import_report& imported);
  void renew_lease(const std::string& id);
  void end_lapsed_leases();
  void fail_unreconciled(std::string_view cause);
  void drop_if_orphaned(const listing_key& key);
  void note_probe(const child_record& record, const lists_read& read);
  void read_within(const listing_key& base, bool includes_base);
  void settle(const pending_reading& reading, const std::optional<failure>& problem);
  void tell_tokens(const doorkeeper_handle& doorkeeper) const;

  static raw_lists login_lists(const registration& server);
  void note_login_probe(const listing_key& login, const lists_read& read);
  void restart_under(const listing_key& login);
  void probe_logins(const std::string& server);
  void settle_login(const login_settled& settled);

  std::optional<failure> carry_out(const control_request& request, const access& rights);
  void begin_edit(const control_request& request);
  [[nodiscard]] bool is_edited() const;
  std::optional<failure> begin_refresh(const refresh_servers& order, const control_request& request,
                                       const access& rights);
  void begin_restart(const std::string& id, const control_request& request, const access& rights);
  bool restart_children(const std::string& id);
  void begin_census(take_census census);
  void finish_refreshes();
  [[nodiscard]] bool is_being_read(const std::string& server);
  [[nodiscard]] bool has_open_reading(const std::string& server);
  [[nodiscard]] bool is_awaited_by(const open_refresh& refresh, const std::string& server);
  [[nodiscard]] bool is_listed(const registration& server) const;
  [[nodiscard]] bool is_ready();
  [[nodiscard]] bool has_failed(const std::string& server, const std::string& principal) const;
  [[nodiscard]] server_status status_of(const registration_ptr& server, const snapshot& seen,
                                        const std::string& principal);

  snapshot_ptr visible_part(const access& rights, const std::string& principal);
  [[nodiscard]] fleet_report report_on(const std::set<std::string>* servers, const access& rights,
                                       const std::string& principal);

  [[nodiscard]] bool is_member() const { return !state_.policy.node.empty(); }
  bool runs_here(const waiting_need& wanted, const placement& place);
  bool is_probed_here(const listing_key& probe, const placement& place);
  open_claim& ask_for_claim(const listing_key& claim);
  void note_placement(child_record& record, const placement& place) const;
  [[nodiscard]] bool must_be_alone(const child_record& record) const;
  void release_if_unused(const listing_key& claim);
  void pass_on(const need_child& need, const std::string& holder) const;
  void delegate(const probe_for_member& order, const std::string& holder) const;
  void end_probe_elsewhere(const member_probed& answer);
  [[nodiscard]] std::map<std::string, std::size_t> nodes_of(const registration& server) const;
  [[nodiscard]] bool is_fed_elsewhere(const listing_key& key) const;

  bool is_early(std::uint64_t generation, decltype(early_message::message) message);
  void resume_early();
  void follow_servers(const snapshot& before);
  void follow_listings(const snapshot& before);
  void settle_logins_made_elsewhere();
  std::optional<failure> serve_member(const probe_for_member& order, const control_request& request,
                                      const access& rights);

  void send_survey();
  std::optional<failure> pass_to_surveyor(const control_request& request);

  loop& background_;
  /// By the key of an access, and a principal. It follows from the catalog, and so is no state.
  std::map<std::pair<std::string, std::string>, snapshot_ptr> visible_parts_;
};

} // namespace fleetgate
