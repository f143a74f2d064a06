#pragma once

#include "messages/audit_entry.hpp"
#include "messages/caller.hpp"
#include "messages/catalog.hpp"
#include "messages/cluster.hpp"
#include "messages/failure.hpp"
#include "messages/graph_query.hpp"
#include "messages/inspection_messages.hpp"
#include "messages/interfaces.hpp"
#include "messages/registration.hpp"

#include <boost/describe.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

/// What an operator can ask of the supervisor, and its reports.
namespace fleetgate {

/// A server as an operator names it: by its id, or by its name as seen from a directory.
struct server_reference {
  std::string name;
  std::string directory;
};
BOOST_DESCRIBE_STRUCT(server_reference, (), (name, directory))

/// Gets a `fleet_report`.
struct report_fleet {};
BOOST_DESCRIBE_STRUCT(report_fleet, (), ())

/// Gets a `readiness_report`. It alone needs no caller.
struct report_readiness {};
BOOST_DESCRIBE_STRUCT(report_readiness, (), ())

/// Gets a `log_report`.
struct report_log {
  server_reference server;
  /// The `next` of an earlier report. If no line has come since, the answer waits a while for one.
  std::optional<std::uint64_t> after;
};
BOOST_DESCRIBE_STRUCT(report_log, (), (server, after))

/// Gets an `actor_report`.
struct report_actors {
  /// The one actor to show, with its events, as "child-7". Empty for all.
  std::string id;
};
BOOST_DESCRIBE_STRUCT(report_actors, (), (id))

/// Gets a `catalog_report`.
struct report_catalog {
  /// What the audit log calls it.
  std::string purpose;
};
BOOST_DESCRIBE_STRUCT(report_catalog, (), (purpose))

/// Gets an `audit_report`.
struct report_audit {
  audit_query query;
};
BOOST_DESCRIBE_STRUCT(report_audit, (), (query))

/// Gets an `import_report` once the registrations are durable. Probes follow.
struct import_servers {
  /// The file, or empty for entries that were added by hand.
  std::string source;
  std::vector<server_entry> entries;
  /// Whether to remove the servers that only `source` declared, and no longer does.
  bool prune = false;
  /// The ids of servers that the file has but that could not be read. Pruning spares them.
  std::vector<std::string> unreadable;
  std::vector<profile> profiles;
  /// It is not an admin's, and so learns nothing of a server that has its name but that it exists.
  bool is_restricted = false;
  /// Null if the file has no services or devices.
  inventory_ptr declared;
  std::vector<widget> widgets;
};
BOOST_DESCRIBE_STRUCT(import_servers, (),
                      (source, entries, prune, unreadable, profiles, is_restricted, declared,
                       widgets))

/// Gets an `import_report`.
struct remove_server {
  server_reference server;
  /// If set, a server from any other source does not exist for this.
  std::string only_from;
};
BOOST_DESCRIBE_STRUCT(remove_server, (), (server, only_from))

/// Gets an `approval_report`.
struct approve_tools {
  server_reference server;
  /// Public or upstream names. All that are held, if empty.
  std::vector<std::string> tools;
  /// So that nothing is approved that came after the admin has looked.
  std::optional<std::uint64_t> expected_generation;
};
BOOST_DESCRIBE_STRUCT(approve_tools, (), (server, tools, expected_generation))

/// Gets a `refresh_report` once the servers have been probed and the result is published.
struct refresh_servers {
  /// All, if empty.
  std::vector<server_reference> servers;
  std::optional<std::uint64_t> expected_generation;
  std::optional<std::string> expected_digest;
};
BOOST_DESCRIBE_STRUCT(refresh_servers, (), (servers, expected_generation, expected_digest))

/// Gets a `refresh_report` once the server's children are back, or have failed.
struct restart_server {
  server_reference server;
};
BOOST_DESCRIBE_STRUCT(restart_server, (), (server))

/// Gets a `catalog_report`.
struct create_token {
  token_record token;
};
BOOST_DESCRIBE_STRUCT(create_token, (), (token))

/// Gets a `catalog_report`.
struct revoke_token {
  std::string name;
};
BOOST_DESCRIBE_STRUCT(revoke_token, (), (name))

enum class login_action : std::uint8_t {
  list,
  /// Gives a link.
  begin,
  /// Answers when the login that has begun is made or given up.
  await,
  store,
  end,
};
BOOST_DESCRIBE_ENUM(login_action, list, begin, await, store, end)

/// Gets a `login_report`.
struct manage_logins {
  login_action action = login_action::list;
  server_reference server;
  /// Empty for the caller, or in an admin's list for all.
  std::string principal;
  /// To store.
  secret_map secrets;
};
BOOST_DESCRIBE_STRUCT(manage_logins, (), (action, server, principal, secrets))

/// Gets an `actor_report` with the fleet.
struct report_metrics {};
BOOST_DESCRIBE_STRUCT(report_metrics, (), ())

/// Gets an `examination_report`, from a child that serves nobody and feeds no catalog.
struct examine_server {
  server_reference server;
  milliseconds timeout = limits::examination_time;
};
BOOST_DESCRIBE_STRUCT(examine_server, (), (server, timeout))

/// Gets a `catalog_report` of what the store holds.
struct check_store {};
BOOST_DESCRIBE_STRUCT(check_store, (), ())

/// Gets a `widget_report`.
struct report_widgets {
  /// Empty for all.
  std::string name;
  std::string directory;
};
BOOST_DESCRIBE_STRUCT(report_widgets, (), (name, directory))

/// Gets a `catalog_report`.
struct change_widget {
  std::string name;
  /// Nothing removes it.
  std::optional<widget> wanted;
};
BOOST_DESCRIBE_STRUCT(change_widget, (), (name, wanted))

/// Gets a `catalog_report`, before the node begins to stop.
struct stop_node {};
BOOST_DESCRIBE_STRUCT(stop_node, (), ())

/// Gets a `backup_report`.
struct make_backup {};
BOOST_DESCRIBE_STRUCT(make_backup, (), ())

/// Becomes a `restore_catalog`, once the file has been read and verified.
struct restore_backup {
  secret file;
  /// The key under which it was made, in base64. Empty for the node's own.
  secret key;
};
BOOST_DESCRIBE_STRUCT(restore_backup, (), (file, key))

/// By server and principal, in a form that only the vault reads.
using login_records = std::map<listing_key, secret>;

/// Gets an `import_report`.
struct restore_catalog {
  snapshot_ptr saved;
  login_records logins;
};
BOOST_DESCRIBE_STRUCT(restore_catalog, (), (saved, logins))

/// Another node wants what only this one may do. Gets a `refresh_report`.
struct probe_for_member {
  /// The server, and as scope the principal whose login is to be used, if any.
  listing_key probe;
  /// It wants this node's children of the server restarted instead.
  bool restarts = false;
  /// It waits until this generation is served.
  std::uint64_t generation = 0;
};
BOOST_DESCRIBE_STRUCT(probe_for_member, (), (probe, restarts, generation))

/// Another node has met a link or a task that it does not know. Gets a `reference_report`.
struct look_up_for_member {
  std::string principal;
  std::string reference;
};
BOOST_DESCRIBE_STRUCT(look_up_for_member, (), (principal, reference))

using control_command =
    std::variant<report_fleet, report_readiness, report_log, report_actors, report_catalog,
                 report_audit, import_servers, remove_server, approve_tools, refresh_servers,
                 restart_server, create_token, revoke_token, manage_logins, query_graph,
                 push_region, report_metrics, examine_server, check_store, report_widgets,
                 change_widget, stop_node, make_backup, restore_backup, restore_catalog,
                 probe_for_member, look_up_for_member>;

enum class server_state : std::uint8_t {
  /// Its lists are being read, or will be when its turn comes.
  starting,
  /// It is listed, and starts when it is called.
  ready,
  running,
  failed,
  /// Whoever asks has yet to log in to it.
  login,
};
BOOST_DESCRIBE_ENUM(server_state, starting, ready, running, failed, login)

struct server_status {
  registration_ptr server;
  /// What it lists for whoever asks, outside any workspace. Null if it has never been read.
  listing_ptr listed;
  server_state state = server_state::starting;
  std::size_t children = 0;
  std::optional<failure> problem;
  /// Why each tool is held, in any scope that the caller may see.
  std::map<std::string, std::string> held;
  std::uint64_t restarts = 0;
  std::size_t open_breakers = 0;
  /// In a cluster, how many of its stateful children each node runs.
  std::map<std::string, std::size_t> nodes;
};
BOOST_DESCRIBE_STRUCT(server_status, (),
                      (server, listed, state, children, problem, held, restarts, open_breakers,
                       nodes))

struct fleet_report {
  generation_stamp stamp;
  std::optional<failure> damage;
  std::vector<server_status> servers;
  /// The node's own.
  tool_mode tools = tool_mode::automatic;
  std::size_t sessions = 0;
  cluster_view cluster;
};
BOOST_DESCRIBE_STRUCT(fleet_report, (), (stamp, damage, servers, tools, sessions, cluster))

struct readiness_report {
  bool ready = false;
};
BOOST_DESCRIBE_STRUCT(readiness_report, (), (ready))

struct log_report {
  std::vector<std::string> lines;
  /// Counts all lines up to the last of these.
  std::uint64_t next = 0;
  /// The lines since `after` that the log no longer has.
  std::uint64_t skipped = 0;
};
BOOST_DESCRIBE_STRUCT(log_report, (), (lines, next, skipped))

struct actor_report {
  std::vector<actor_status> actors;
  time_point taken;
  std::optional<fleet_report> fleet;
};
BOOST_DESCRIBE_STRUCT(actor_report, (), (actors, taken, fleet))

struct examination_report {
  registration_ptr server;
  /// Why the fresh start did not end in all its lists.
  std::optional<failure> probe;
  /// The names of its tools, each with why it could not be served, or empty.
  std::map<std::string, std::string> tools;
  /// Why it could not be started or reached at all. The connector fills it in.
  std::optional<failure> launcher;
};
BOOST_DESCRIBE_STRUCT(examination_report, (), (server, probe, tools, launcher))

struct widget_status {
  /// With the id of the server that has its tool, if there is one.
  widget declared;
  /// That tool's.
  std::string public_name;
  bytes definition;
  std::optional<failure> problem;
  /// It comes with the program.
  bool is_shipped = false;
};
BOOST_DESCRIBE_STRUCT(widget_status, (), (declared, public_name, definition, problem, is_shipped))

struct widget_report {
  std::vector<widget_status> widgets;
};
BOOST_DESCRIBE_STRUCT(widget_report, (), (widgets))

struct catalog_report {
  snapshot_ptr catalog;
};
BOOST_DESCRIBE_STRUCT(catalog_report, (), (catalog))

enum class import_action : std::uint8_t { added, updated, unchanged, removed, refused };
BOOST_DESCRIBE_ENUM(import_action, added, updated, unchanged, removed, refused)

struct import_outcome {
  std::string server;
  import_action action = import_action::added;
  /// Why it was refused.
  std::optional<failure> problem;
};
BOOST_DESCRIBE_STRUCT(import_outcome, (), (server, action, problem))

struct import_report {
  generation_stamp stamp;
  std::vector<import_outcome> outcomes;
  std::vector<import_outcome> profiles;
  /// Each widget, each service or device that was refused, and one for all the others.
  std::vector<import_outcome> declared;
};
BOOST_DESCRIBE_STRUCT(import_report, (), (stamp, outcomes, profiles, declared))

struct approval_report {
  std::string server;
  /// Their public names.
  std::vector<std::string> tools;
};
BOOST_DESCRIBE_STRUCT(approval_report, (), (server, tools))

struct audit_report {
  /// JSON objects, oldest first.
  std::vector<std::string> records;
  /// The id up to which the log has been searched.
  std::uint64_t next = 0;
  /// The records that could not be written, ever.
  std::uint64_t lost = 0;
};
BOOST_DESCRIBE_STRUCT(audit_report, (), (records, next, lost))

struct login_summary {
  std::string server;
  std::string principal;
  std::string issuer;
  std::vector<std::string> scopes;
  /// The names alone.
  std::vector<std::string> secrets;
};
BOOST_DESCRIBE_STRUCT(login_summary, (), (server, principal, issuer, scopes, secrets))

struct login_report {
  std::vector<login_summary> logins;
  /// Of a login that has begun.
  std::string url;
  /// Why the server's lists could not be read under a new login.
  std::optional<failure> problem;
};
BOOST_DESCRIBE_STRUCT(login_report, (), (logins, url, problem))

struct refresh_report {
  /// The servers that were asked for.
  fleet_report fleet;
  bool changed = false;
};
BOOST_DESCRIBE_STRUCT(refresh_report, (), (fleet, changed))

struct backup_report {
  secret file;
};
BOOST_DESCRIBE_STRUCT(backup_report, (), (file))

struct reference_report {
  /// Empty if this node never gave it out.
  std::string server;
};
BOOST_DESCRIBE_STRUCT(reference_report, (), (server))

using control_report =
    std::variant<failure, fleet_report, readiness_report, log_report, actor_report, catalog_report,
                 import_report, refresh_report, approval_report, audit_report, login_report,
                 graph_report, graph_news, examination_report, widget_report, backup_report,
                 reference_report>;

/// Gets exactly one `control_reply`.
struct control_request {
  std::optional<verified_caller> caller;
  control_command command;
  operator_handle from;
};
BOOST_DESCRIBE_STRUCT(control_request, (), (caller, command, from))

struct control_reply {
  control_report report;
};
BOOST_DESCRIBE_STRUCT(control_reply, (), (report))

/// The operator gets `reply` once the entries are on disk.
struct confirm_change {
  std::vector<audit_entry> entries;
  operator_handle to;
  control_reply reply;
};
BOOST_DESCRIBE_STRUCT(confirm_change, (), (entries, to, reply))

/// The operator gets an `audit_report`.
struct read_audit {
  audit_query query;
  operator_handle from;
};
BOOST_DESCRIBE_STRUCT(read_audit, (), (query, from))

/// The operator gets an `actor_report`.
struct take_census {
  std::vector<roll_entry> roll;
  /// See `report_actors`.
  std::string id;
  operator_handle from;
  /// Set for metrics, which leave out the graph's groups.
  std::optional<fleet_report> fleet;
};
BOOST_DESCRIBE_STRUCT(take_census, (), (roll, id, from, fleet))

/// The operator gets the report.
struct check_launcher {
  examination_report report;
  operator_handle from;
};
BOOST_DESCRIBE_STRUCT(check_launcher, (), (report, from))

/// The operator gets a `catalog_report`.
struct read_store {
  operator_handle from;
};
BOOST_DESCRIBE_STRUCT(read_store, (), (from))

/// The operator gets a `backup_report`.
struct write_backup {
  operator_handle from;
};
BOOST_DESCRIBE_STRUCT(write_backup, (), (from))

/// The supervisor gets the request back, with a `restore_catalog` for its `restore_backup`.
struct read_backup {
  control_request request;
  supervisor_handle supervisor;
};
BOOST_DESCRIBE_STRUCT(read_backup, (), (request, supervisor))

struct shut_down {};
BOOST_DESCRIBE_STRUCT(shut_down, (), ())

struct node_stopped {};
BOOST_DESCRIBE_STRUCT(node_stopped, (), ())

} // namespace fleetgate
