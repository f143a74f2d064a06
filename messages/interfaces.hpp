#pragma once

#include <caf/replies_to.hpp>
#include <caf/typed_actor.hpp>

/// Every actor's protocol. CAF tries an interface's messages in order, so the busiest come first.
/// A handle converts to any handle that accepts fewer messages.
namespace fleetgate {

template <class... Messages>
using accepts = caf::typed_actor<caf::reacts_to<Messages>...>;

// -- Actors ---------------------------------------------------------------------------------------

/// The one authority, and all that an adapter starts with.
using supervisor_handle = accepts<
    // An adapter wants a session for a caller.
    struct open_session,
    // A session has ended.
    struct session_ended,
    // A session wants the child that serves it for one server.
    struct need_child,
    // A session will send a child nothing more.
    struct release_child,
    // A session has given its caller links or task ids, or meets one that it does not know.
    struct references_given, struct find_reference,
    // A session's client searches for tools, or wants the fleet's state.
    struct search_tools, struct show_fleet,
    // A child has started, failed or stopped.
    struct child_changed,
    // A child has read its server's lists.
    struct lists_read,
    // A child has gone unused for its `idle_stop_s`.
    struct child_idle,
    // A child has its first open task, or has seen the last one end.
    struct tasks_held,
    // A child threw, and has lost its calls.
    struct child_faulted,
    // A generation has built its snapshot.
    struct candidate_built,
    // The store has written a candidate, or could not.
    struct commit_acknowledged, struct commit_failed,
    // A session's caller must log in to a server.
    struct need_login,
    // The vault has these logins, or one of them has changed.
    struct logins_held, struct login_changed,
    // An operator wants something known or changed.
    struct control_request,
    // The authenticator wants the tokens, now and after each change.
    struct watch_tokens,
    // The surveyor is ready to hear how the fleet is.
    struct want_survey,
    // The cluster's members, or their claims, have changed.
    struct cluster_changed, struct claims_changed,
    // The cluster answers `take_claim`, or this node's lease is renewed or running out.
    struct claim_settled, struct claim_holds, struct claims_lost,
    // Another node has committed, needs a child, has probed, or has renewed a server's lease.
    struct catalog_arrived, struct member_needs_child, struct member_probed, struct lease_renewed,
    // The node is to stop.
    struct shut_down,
    // How is it?
    struct inspect>;

/// One caller's conversation with the fleet.
using session_handle = accepts<
    // The client has sent a message.
    struct from_client,
    // A child has the answer to a call, its progress, or neither.
    struct call_answered, struct call_progressed, struct call_failed,
    // A server has a request or a notification for the client.
    struct server_asked, struct server_noticed,
    // A child will not take a call without the caller's roots, or not with these.
    struct call_needs_roots,
    // The client has sent several messages as one.
    struct batch_from_client,
    // A request takes long, so its client should be able to resume it.
    struct make_resumable,
    // The client has opened a stream for messages that belong to no request, or resumes one.
    struct open_stream,
    // The client no longer reads an exchange.
    struct exchange_dropped,
    // The supervisor answers `need_child`.
    struct child_granted, struct child_refused,
    // The supervisor passes on that a child should be let go, or has lost its calls.
    child_idle, child_faulted,
    // The supervisor answers `find_reference`.
    struct reference_found,
    // The finder answers `search_tools`, and the supervisor `show_fleet`.
    struct tools_found, struct fleet_shown,
    // There is a new generation.
    struct generation_published,
    // A generation answers `need_view`.
    struct view_ready, struct view_failed,
    // The list change that one of its calls caused has been published.
    struct lists_settled,
    // Someone has logged in to a server, or has given up.
    struct login_settled,
    // The client has gone, or the node is stopping.
    struct close_session,
    // How is it?
    inspect>;

/// One running server, for one isolation key.
using child_handle = accepts<
    // A session wants a request sent to the server.
    struct start_call,
    // The link has a message from the server.
    struct from_server,
    // A session no longer wants an answer.
    struct cancel_call,
    // A session answers `server_asked`.
    struct answer_server,
    // A session wants no more updates of a resource, or nothing more at all.
    struct end_subscription, struct session_left,
    // The link is ready to carry messages, or has ended.
    struct link_opened, struct link_closed,
    // The server has taken a message that has no answer, or has opened a stream.
    struct transfer_accepted,
    // An HTTP exchange has ended without its answer.
    struct transfer_failed,
    // The link gives the server a user's token or secrets.
    struct credentials_used,
    // The link has lines for the server's log.
    struct server_logged,
    // The supervisor wants the server's lists read.
    struct read_lists,
    // The supervisor has published what `lists_read` brought.
    struct lists_settled,
    // The server was imported again, unchanged but for the surroundings that it starts in.
    struct context_changed,
    // A session expects to call soon.
    struct start_early,
    // An operator wants the server started anew.
    struct restart_child,
    // This node's lease, under which it runs, has been renewed.
    struct claim_holds,
    // Nobody will call any more: finish what is open, and stop.
    struct retire,
    // How is it?
    inspect>;

/// Builds and holds one immutable snapshot.
using generation_handle = accepts<
    // A session wants what it may see of the snapshot.
    struct need_view,
    // How is it?
    inspect>;

/// Holds the regions of the service graph, and answers queries.
using graph_handle = accepts<
    // A source has spoken.
    struct region_reported,
    // A group has taken that in, or its entries have aged.
    struct region_changed,
    // This is the catalog now.
    struct catalog_changed,
    // An operator has a query.
    struct graph_asked,
    // The history answers `read_past`.
    struct past_read,
    // How is it?
    inspect>;

/// Keeps one region current.
using group_handle = accepts<
    // The graph passes on what the region's source says.
    region_reported,
    // How is it?
    inspect>;

/// Any of the above.
using inspectable_handle = accepts<inspect>;

// -- Adapters -------------------------------------------------------------------------------------

/// A client's connection.
using client_handle = accepts<
    // A session has a message for the client.
    struct to_client,
    // The supervisor answers `open_session`.
    struct session_opened, struct session_refused,
    // The supervisor answers `control_request`.
    struct control_reply>;

/// Wants only the answer to a `control_request`.
using operator_handle = accepts<control_reply>;

/// Knows who may call.
using doorkeeper_handle = accepts<
    // These are the tokens and profiles now.
    struct tokens_changed>;

/// Makes links.
using connector_handle = accepts<
    // A child wants its server started or reached.
    struct open_link,
    // An operator wants to know whether that could be done.
    struct check_launcher>;

/// The way to one server: a process's pipes, or an upstream HTTP session.
using link_handle = accepts<
    // Send this message.
    struct to_server,
    // Open a legacy HTTP server's stream of messages that belong to no request.
    struct open_server_stream,
    // Stop reading an HTTP exchange.
    struct abort_transfer,
    // End the process or the session.
    struct close_link>;

/// The catalog's writer.
using store_handle = accepts<
    // Write a candidate durably, and say what was written.
    struct commit,
    // An operator wants all read and verified again.
    struct read_store>;

/// Makes and reads backups.
using archive_handle = accepts<
    // An operator wants a backup, or wants one restored.
    struct write_backup, struct read_backup>;

/// Follows the store of a cluster.
using replica_handle = accepts<
    // Another node may have committed.
    struct catch_up>;

/// The way to a cluster's other nodes.
using cluster_handle = accepts<
    // The supervisor has started.
    struct watch_cluster,
    // It wants to run a child, runs one that needs no claim, or no longer does.
    struct take_claim, struct show_claim, struct release_claim,
    // It wants a child or a probe of the node that has the claim.
    struct reach_child, struct delegate_probe,
    // It does not know a link or a task, which another node may have given out.
    find_reference,
    // It has renewed a server's lease.
    lease_renewed,
    // The store answers `catch_up`.
    struct caught_up>;

/// Keeps users' logins to servers.
using vault_handle = accepts<
    // These are the servers and tokens now.
    catalog_changed,
    // The supervisor passes on that a session or an operator wants something of a login.
    need_login, struct login_order,
    // The catalog shows a change to a login.
    login_settled,
    // A backup's catalog is served, and it had these logins.
    struct restore_logins>;

/// Ranks tools.
using finder_handle = accepts<
    // The supervisor passes on a session's search.
    search_tools,
    // This is the catalog now.
    catalog_changed>;

/// Runs the graph's sources.
using surveyor_handle = accepts<
    // This is how the fleet is.
    struct fleet_surveyed,
    // The supervisor passes on a query, which must not overtake a survey, or a push.
    graph_asked, struct region_pushed,
    // The history answers `recall_regions`.
    struct regions_recalled>;

/// Keeps the graph's past.
using history_handle = accepts<
    // Keep this version.
    region_changed,
    // The graph wants the regions of a past time, or the surveyor the latest.
    struct read_past, struct recall_regions>;

/// Keeps what servers write to their logs.
using log_handle = accepts<
    // A child passes on lines.
    server_logged,
    // An operator wants them.
    struct read_log,
    // The server has been removed.
    struct forget_log>;

/// Keeps the audit log.
using audit_handle = accepts<
    // This has happened.
    struct audit_entry,
    // These changes were made, and an operator waits to hear so.
    struct confirm_change,
    // An operator wants records.
    struct read_audit>;

/// Asks actors how they are, for an operator.
using inspector_handle = accepts<
    // Ask these.
    struct take_census>;

using status_reader_handle = accepts<
    // An actor answers `inspect`.
    struct actor_status>;

/// Runs the node.
using host_handle = accepts<
    // Every session and child has ended.
    struct node_stopped>;

} // namespace fleetgate
