#pragma once

#include "messages/time.hpp"

#include <cstddef>

/// Every limit of the node, with its reason. docs/limits.md shows those that users can meet.
namespace fleetgate::limits {

inline constexpr std::size_t kibibyte = 1024;
inline constexpr std::size_t mebibyte = 1024 * kibibyte;

// -- Messages -------------------------------------------------------------------------------------

/// Room for a 20 MB file in base64, and eight times what the official SDK's server takes.
inline constexpr std::size_t request_bytes = 32 * mebibyte;
/// Results carry whole files, often twice: as text and as structured content.
inline constexpr std::size_t result_bytes = 128 * mebibyte;
/// Far deeper than real schemas, and shallow enough for a recursive reader's stack.
inline constexpr std::size_t json_depth = 512;
/// Only 2025-03-26 has batches, and its clients send a few messages in one.
inline constexpr std::size_t batch_messages = 1000;
/// Below this, copying a payload is cheaper than sharing it.
inline constexpr std::size_t copied_payload_bytes = 4 * kibibyte;
/// Nearly every message is small. The limit on connections bounds what these hold.
inline constexpr std::size_t small_message_bytes = 64 * kibibyte;
/// Checking or copying a larger one would hold the served loop for more than a millisecond.
inline constexpr std::size_t large_message_bytes = 2 * mebibyte;
/// What all requests that are still arriving may hold, and all answers of remote servers: eight and
/// four of full size.
inline constexpr std::size_t arriving_request_bytes = 8 * request_bytes;
inline constexpr std::size_t arriving_result_bytes = 4 * result_bytes;

// -- Connections ----------------------------------------------------------------------------------

/// Holds a JWT with many groups.
inline constexpr std::size_t http_head_bytes = 64 * kibibyte;
/// How long a client may send nothing while the node waits for its request or the rest of it.
inline constexpr seconds client_silence{75};
/// How long a refused request's body is read and dropped, so that the sender sees the refusal.
inline constexpr seconds refusal_linger{5};
/// Under the 60 s after which proxies commonly cut a quiet stream.
inline constexpr seconds stream_heartbeat{25};
/// What one peer may leave unread before it loses its connection: two results of full size.
inline constexpr std::size_t connection_backlog_bytes = 2 * result_bytes;
/// The same for a client that goes on sending requests.
inline constexpr std::size_t pipelined_backlog_bytes = 4 * mebibyte;
/// The same for all peers together.
inline constexpr std::size_t node_backlog_bytes = 2 * connection_backlog_bytes;
/// When all connections are taken, how long a new one has to show its token: a TLS handshake and a
/// request from across a continent.
inline constexpr milliseconds stranger_grace{250};
/// Under the 5 s after which Node and uvicorn close an idle connection. A call written into that
/// close could not be sent again, as it may have been delivered.
inline constexpr seconds pooled_connection_idle{4};
/// Enough for a few lost SYN packets.
inline constexpr seconds connect_time{15};
/// The pause before a server's broken stream is resumed, unless the server names one.
inline constexpr milliseconds resume_pause{250};
/// Attempts to resume one stream that bring nothing new.
inline constexpr int fruitless_resumptions = 5;
/// One hop mends a missing slash; more than a few is a loop.
inline constexpr int redirects = 3;

// -- Sessions -------------------------------------------------------------------------------------

/// Twice the 10,000 that one node is meant to hold.
inline constexpr std::size_t sessions = 20'000;
/// Default of `--session-idle`. Many clients never end their HTTP session, and not all of them
/// recover from a 404, so one without a stream or request lasts through a working day.
inline constexpr seconds session_idle{8 * 3600};
/// Beyond this, a new HTTP session ends the one that has been idle longest, so that abandoned ones
/// cannot lock clients out.
inline constexpr std::size_t http_sessions = 16'000;
/// So many end at once, as finding them takes a look at all.
inline constexpr std::size_t evicted_sessions = 128;
/// All stateless clients of one principal share a session, so this is far above one client's use.
inline constexpr std::size_t open_requests = 16'384;
/// A client answers `roots/list` without asking its user.
inline constexpr seconds roots_wait{5};
/// How long a session's lists wait for a change that one of its own calls caused.
inline constexpr seconds list_change_wait{3};

/// How long a question waits for a client, whose user may have to think.
inline constexpr seconds input_wait{600};
/// Questions that a server asks within this time of each other go to a modern client together.
inline constexpr milliseconds question_burst{10};
/// Questions that one session has open, parked calls included. A user answers one at a time.
inline constexpr std::size_t open_questions = 256;
/// How often one call of a legacy client may be asked for more input, so that it cannot loop.
inline constexpr int input_rounds = 32;
/// The pause before a retry for a server that asked for no input, and so just for time.
inline constexpr milliseconds empty_round_pause{250};
/// The pause before a subscription that lost its child is tried again.
inline constexpr seconds renewal_pause{10};
/// A client watches the files that it has open.
inline constexpr std::size_t watched_resources = 1024;
/// Links and task ids that are remembered for one principal: days of an agent's work.
inline constexpr std::size_t given_references = 4096;
/// A longer URI is data, and not worth remembering.
inline constexpr std::size_t reference_bytes = 2 * kibibyte;
/// `tasks/list` asks for each task's state, and so shows this many of the newest.
inline constexpr std::size_t listed_tasks = 200;
/// The sets of roots for which one stateless session keeps children: a user's open projects.
inline constexpr std::size_t root_sets = 64;
/// A legacy call that takes longer gets an event stream, which its client can resume.
inline constexpr seconds resumable_after{1};
/// What a client can have missed: the events of one stream, and their bytes beside its answer.
inline constexpr std::size_t kept_events = 256;
inline constexpr std::size_t kept_event_bytes = mebibyte;
/// Ended streams that a session keeps, and for how long. Clients resume within seconds.
inline constexpr std::size_t kept_streams = 64;
inline constexpr seconds kept_stream_time{120};
/// What they hold together, beside the newest.
inline constexpr std::size_t kept_stream_bytes = 16 * mebibyte;

// -- Search and loading ---------------------------------------------------------------------------

/// The most that `auto` lists. Clients stop at about 100, and have tools of their own.
inline constexpr std::size_t listed_tools = 80;
/// With the meta-tools, a list stays below that too. A profile's `always_load` has its own.
inline constexpr std::size_t loaded_tools = 64;
/// The names in one call of `load_tools`. Above the cap, so that the refusal can be that one.
inline constexpr std::size_t named_tools = 1024;
/// How often, and how soon, a client is told again of a load that it has not listed.
inline constexpr int list_reminders = 3;
inline constexpr seconds reminder_pause{2};
/// The instructions of a client that searches, which is to save context.
inline constexpr std::size_t search_instructions_bytes = 2 * kibibyte;
/// What a search gives by default, and at most.
inline constexpr std::size_t found_tools = 5;
inline constexpr std::size_t most_found_tools = 50;
/// The tools in one result: 8,000 tokens, below what clients warn of.
inline constexpr std::size_t found_bytes = 32 * kibibyte;
/// Unavailable servers that a search names, beside those whose tools it has found.
inline constexpr std::size_t named_unavailable = 10;
/// A page of `list_catalog` or `fleet_status`, and one description in it.
inline constexpr std::size_t shown_servers = 400;
inline constexpr std::size_t summary_bytes = 100;
/// A query is a few words, and even a pasted task is a few sentences.
inline constexpr std::size_t query_bytes = 4 * kibibyte;
/// Misspelt words that one query has mended. Each costs some hundred lookups.
inline constexpr std::size_t mended_words = 8;
/// Searches that one session has open. They take a tenth of a second together.
inline constexpr std::size_t open_searches = 1024;
/// How much is searched of each part of a tool, and of what its server says of itself. What
/// follows is examples and warnings.
inline constexpr std::size_t searched_text_bytes = 4 * kibibyte;
inline constexpr std::size_t searched_server_bytes = 600;
/// Views whose index is kept. Making one again takes about a millisecond for 3,000 tools.
inline constexpr std::size_t indexed_views = 32;

// -- Children -------------------------------------------------------------------------------------

/// Default of `--max-children`: twice the 500 that one node is meant to run.
inline constexpr std::size_t children = 1000;
/// Default of `--max-principal-children`: all those 500, and still room for other principals.
inline constexpr std::size_t principal_children = 512;
/// Default of `timeout_s`: longer than clients wait themselves, so that they decide.
inline constexpr seconds call_time{300};
/// Default of `max_timeout_s`, in multiples of `timeout_s`, so that endless progress ends too.
inline constexpr int extended_timeouts = 10;
/// Default of `start_timeout_s`: a first `npx` or `uvx` downloads the server.
inline constexpr seconds start_time{60};
/// Default of `max_concurrency`.
inline constexpr std::size_t concurrent_calls = 64;
/// Calls that may wait for one child. Beyond them a refusal serves the caller better.
inline constexpr std::size_t queued_calls = 1024;
/// The bytes of all requests that one child holds, queued or sent.
inline constexpr std::size_t held_request_bytes = 256 * mebibyte;
/// Some legacy servers never answer `server/discover`; after this they also get `initialize`.
inline constexpr seconds discover_wait{3};
/// How long a new child's first calls wait for it to ask for roots and to open its change stream.
inline constexpr milliseconds warm_up{500};
/// Servers apply roots some time after they get them, and do not say when.
inline constexpr milliseconds roots_settle{150};

/// The pause before a server's change stream is opened again, which doubles up to the longest.
inline constexpr seconds watch_first_pause{1};
inline constexpr seconds watch_longest_pause{60};
/// How long a subscription waits for an earlier one to the same resource.
inline constexpr seconds twin_wait{1};
/// A server may still be working on a call for this long after it was cancelled.
inline constexpr seconds cancellation_echo{10};
/// A stopping process gets this long after EOF, and again after SIGTERM.
inline constexpr seconds process_exit_wait{2};
/// Replaces the first of those waits when the node has died, so that all is gone within 5 s.
inline constexpr seconds orphan_exit_wait{1};
/// How long what a dead process has left behind may hold its pipes before its calls fail.
inline constexpr milliseconds last_output_wait{100};
/// Enough for a stack trace and what led to it.
inline constexpr std::size_t server_log_bytes = 64 * kibibyte;
inline constexpr std::size_t log_line_bytes = 2 * kibibyte;

// -- Supervision ----------------------------------------------------------------------------------

/// The pause before a crashed child starts again. It doubles, so that no fork storm can arise.
inline constexpr milliseconds restart_first_pause{500};
inline constexpr seconds restart_longest_pause{30};
/// A child that needs more restarts than this within the window is not going to mend itself.
inline constexpr std::size_t restarts = 5;
inline constexpr seconds restart_window{300};
/// How often such a parked child is tried, and how long it must then last to count as mended.
inline constexpr seconds parked_pause{300};
inline constexpr seconds mended_after{60};
/// A call waits for a restart that is this near. For a later one, a refusal serves it better.
inline constexpr seconds restart_wait{5};
/// Transport failures or time-outs in a row that open a breaker, and the time between its trials.
inline constexpr int breaker_failures = 5;
inline constexpr seconds breaker_pause{15};
/// The silence after which an idle process is asked whether it lives, the time that it has to
/// answer, and how often it is asked.
inline constexpr seconds health_silence{30};
inline constexpr seconds health_wait{10};
inline constexpr int health_attempts = 2;
/// How long a task whose outcome nobody fetches keeps its child running, unless it expires sooner.
inline constexpr seconds task_time{24 * 3600};
/// The pause before work that threw is tried again, so that a lasting fault is no busy loop.
inline constexpr seconds fault_pause{1};

// -- Access and audit -----------------------------------------------------------------------------

/// For tokens and profiles.
inline constexpr std::size_t plain_name_length = 64;
/// The rules or groups in one list of a profile. Each is tried on each definition for a view.
inline constexpr std::size_t profile_rules = 4096;
/// A lease unless the server asks for another, and the longest. A dead server is listed that long.
inline constexpr seconds lease_time{60};
inline constexpr seconds longest_lease{24 * 3600};
/// The servers that one principal may hold leases for.
inline constexpr std::size_t leases = 256;
/// Verified JWTs that are remembered: one for each user of a large company.
inline constexpr std::size_t remembered_jwts = 50'000;
/// How far a provider's clock may be ahead.
inline constexpr seconds clock_skew{60};
/// A provider's keys are read this often, so that one that it has withdrawn stops working.
inline constexpr seconds key_refresh{600};
/// And no more often than this, however many tokens name unknown keys.
inline constexpr seconds key_refresh_pause{5};
/// The body of a request whose token waits for those keys, and so has proved nothing yet, and all
/// such bodies together.
inline constexpr std::size_t unproven_request_bytes = 4 * mebibyte;
inline constexpr std::size_t unproven_bytes = 64 * mebibyte;
/// For a provider's metadata and keys.
inline constexpr seconds fetch_time{10};
inline constexpr std::size_t fetched_bytes = mebibyte;
/// Calls are written to the audit log this often, so a killed node loses no more.
inline constexpr milliseconds audit_pause{500};
/// The entries that may wait for a slow disk: seconds of calls at full speed.
inline constexpr std::size_t unwritten_audit_entries = 200'000;
/// The same read, login or refusal of a stranger is recorded once in this time, as tools poll.
inline constexpr seconds audit_period{60};
/// In that time, a principal's denials, reads or logins that get a record each: more than a person
/// makes. The same for a server's changed definitions, counted by the KiB: all of a large server's.
inline constexpr std::size_t audited_events = 120;
inline constexpr std::size_t audited_definitions = 2000;
/// Defaults of `--audit-days` and `--audit-mib`.
inline constexpr int audit_days = 90;
inline constexpr int audit_mebibytes = 1024;
/// The records in one answer, unless it asks for another number, and the most.
inline constexpr std::size_t audit_page = 100;
inline constexpr std::size_t largest_audit_page = 10'000;
/// A page ends early at this size, since diffs are large.
inline constexpr std::size_t audit_page_bytes = 16 * mebibyte;
inline constexpr std::size_t audit_target_bytes = 512;
/// Enough to show a whole changed description beside the old one.
inline constexpr std::size_t diff_bytes = 32 * kibibyte;

// -- Logins to servers ----------------------------------------------------------------------------

/// How long a link lasts, and a browser may stay at a provider: time to find a second factor.
inline constexpr seconds login_time{600};
/// How often one link can be opened, and how many may wait for its end. Previews open it too.
inline constexpr std::size_t login_attempts = 16;
/// After a provider has failed, one user's calls share that failure for this long.
inline constexpr seconds login_pause{2};
/// How long before its end a token is renewed, at most, so that it does not end on its way.
inline constexpr seconds token_margin{60};
/// How long a client that the node has registered serves new logins.
inline constexpr seconds registered_client_time{3600};
/// For a token or a user's secret. Servers take no larger header.
inline constexpr std::size_t credential_bytes = 16 * kibibyte;
/// The form with a user's secrets, percent-encoded.
inline constexpr std::size_t form_bytes = 128 * kibibyte;
/// The tokens and secrets that a child keeps out of its server's words: the last few.
inline constexpr std::size_t redacted_credentials = 16;

// -- The graph ------------------------------------------------------------------------------------

/// The nodes in one answer, unless it asks for another number, and the most.
inline constexpr std::size_t graph_page = 1000;
inline constexpr std::size_t largest_graph_page = 10'000;
/// Real chains are under ten edges long.
inline constexpr std::size_t graph_depth = 32;
/// A blast radius leaves out weaker edges, unless it is asked for them.
inline constexpr double trusted_confidence = 0.5;
/// For a node's name or label.
inline constexpr std::size_t graph_text_bytes = 256;
/// The reasons and addresses that one node shows, however many sources know it.
inline constexpr std::size_t shown_evidence = 8;
/// The services and devices of one file or push: twice a large company's.
inline constexpr std::size_t inventory_entries = 200'000;
/// All pushed regions, and their nodes and edges together, which then take about a gigabyte.
inline constexpr std::size_t pushed_regions = 4096;
inline constexpr std::size_t pushed_entries = 2'500'000;
/// How long a push holds, unless it says.
inline constexpr seconds push_lifetime{3600};
/// Changes that come this close together reach the graph, and its stream, as one.
inline constexpr milliseconds graph_pause{50};
/// Each source is read whole this often, in case an event was missed. After three such times
/// without a word it counts as away.
inline constexpr seconds resync_pause{60};
inline constexpr seconds source_lifetime = 3 * resync_pause;
/// The pause before a source that is away is tried again, and before one that has refused its
/// token, as Home Assistant can ban an address for failed logins.
inline constexpr seconds source_retry{2};
inline constexpr seconds refused_source_retry{900};
/// A socket that has not answered a ping by the next one is given up.
inline constexpr seconds source_ping{10};
/// One answer of a source. The states of 50,000 entities take half of it.
inline constexpr std::size_t source_bytes = 64 * mebibyte;
/// Default of `interval_s`, and the least.
inline constexpr seconds check_interval{10};
inline constexpr milliseconds shortest_check_interval{100};
/// How long what has gone stays as unknown: a container or device, a connection or session, and all
/// of a source that is away.
inline constexpr seconds lost_entry_time{600};
inline constexpr seconds recent_time{24 * 3600};
inline constexpr seconds away_source_time{7 * 24 * 3600};
/// Connections are sampled this often, or else so that it takes one part in so many of a core.
inline constexpr seconds peer_pause{2};
inline constexpr int peer_sampling_share = 2000;
/// The peers that are kept for one server. One that fetches pages has no end of them.
inline constexpr std::size_t kept_peers = 64;
/// What a reader of the stream can have missed, and for how long it can be gone.
inline constexpr std::size_t kept_deltas = 256;
inline constexpr std::size_t kept_delta_bytes = 8 * mebibyte;
inline constexpr seconds feed_time{120};
/// The different views that are streamed at once, and the nodes that they show together.
inline constexpr std::size_t graph_feeds = 1024;
inline constexpr std::size_t fed_nodes = 4'000'000;
/// Defaults of `--graph-days` and `--graph-mib`.
inline constexpr int graph_days = 7;
inline constexpr int graph_mebibytes = 256;
/// Beyond so many nodes and edges waiting for the disk, only each region's last version is kept.
inline constexpr std::size_t unwritten_graph_entries = 500'000;

// -- The dashboard and telemetry ------------------------------------------------------------------

/// How long a link lasts, and a sign-in: a working day, or an hour where only a provider could say
/// that its user has left.
inline constexpr seconds sign_in_link_time{300};
inline constexpr seconds sign_in_time{12 * 3600};
inline constexpr seconds provider_sign_in_time{3600};
/// The sign-ins, and the links, of one principal. A further one ends the oldest.
inline constexpr std::size_t sign_ins = 64;
/// Default of a widget's `interval_s`, and the least.
inline constexpr seconds widget_interval{60};
inline constexpr seconds shortest_widget_interval{5};
/// A browser's timer fires at once if it is set for more than 24 days.
inline constexpr seconds longest_widget_interval{24 * 3600};
/// For one widget's declaration.
inline constexpr std::size_t widget_bytes = 64 * kibibyte;
/// The values and schemas that one check of arguments looks at, as references can loop or fan out.
inline constexpr std::size_t schema_steps = 20'000;
/// Fresh starts for doctors and canaries at once, and the default of their `--timeout`.
inline constexpr std::size_t examinations = 32;
inline constexpr seconds examination_time{120};
inline constexpr seconds longest_examination{3600};
/// What plots show.
inline constexpr seconds stats_step{10};
inline constexpr seconds stats_time{3600};
/// The servers whose calls are counted. Beyond them, the one that was called last longest ago goes.
inline constexpr std::size_t metered_servers = 10'000;
/// The sessions whose mailboxes a scrape asks for.
inline constexpr std::size_t sampled_sessions = 64;
/// Spans are sent this often, so many at once, and so many wait for a collector that is away.
inline constexpr seconds span_pause{1};
inline constexpr std::size_t span_batch = 4096;
inline constexpr std::size_t unsent_spans = 20'000;

// -- Inspection and traces ------------------------------------------------------------------------

/// An actor remembers this many of its messages, and as many events of note.
inline constexpr std::size_t recent_events = 16;
/// An actor that has not said how it is after this long is shown as unresponsive.
inline constexpr seconds census_wait{2};
/// How often `actors --watch` looks.
inline constexpr seconds watch_interval{1};
/// How long a reader waits for a log's next line: less than `stream_heartbeat`.
inline constexpr seconds log_wait{20};
/// The steps that may wait to be written to a trace, by their size. Beyond it the trace has a gap.
inline constexpr std::size_t unwritten_step_bytes = 64 * mebibyte;
/// Writing waits while a trace's reader has left this much unread.
inline constexpr std::size_t unread_trace_bytes = 16 * mebibyte;

// -- Catalog --------------------------------------------------------------------------------------

/// Starting a server takes a core, so a large import must not start them all at once.
inline constexpr std::size_t concurrent_probes = 8;
/// A commit costs in proportion to the whole catalog. While probes queue, their lists gather for
/// this long, and as long again for each thousand servers.
inline constexpr milliseconds probe_gathering{250};
/// Limited viewers whose part of the catalog is kept, since dashboards and scrapers ask again.
inline constexpr std::size_t kept_viewers = 16;
/// A probe that has taken this long stops counting towards the above, so that hung servers cannot
/// keep the others waiting.
inline constexpr seconds probe_turn{3};
/// Bounds the processes that such slow probes hold.
inline constexpr std::size_t slow_probes = 32;
/// For all lists of one server, once it has started.
inline constexpr seconds listing_time{60};
/// For one list. Real ones have a few pages; an endless one is a fault.
inline constexpr std::size_t listing_pages = 1000;
inline constexpr std::size_t listing_bytes = 32 * mebibyte;
/// No model could use a larger definition.
inline constexpr std::size_t definition_bytes = mebibyte;
/// Instructions take a model's context: this much for one server, and for all together.
inline constexpr std::size_t server_instructions_bytes = 4 * kibibyte;
inline constexpr std::size_t instructions_bytes = 16 * kibibyte;
/// The least time between two readings of one server's lists, however often it announces changes.
inline constexpr milliseconds relist_pause{100};
/// The pause before a server that never listed is probed again, which doubles up to the longest.
inline constexpr seconds probe_first_pause{5};
inline constexpr seconds probe_longest_pause{600};
/// Private listings are served for this long after a restart, while their clients come back.
inline constexpr seconds orphan_grace{60};
/// How long a new server's first probe holds back `/readyz`.
inline constexpr seconds readiness_wait{5};
/// A synced write takes milliseconds; a store that is silent for this long has not acknowledged.
inline constexpr seconds acknowledgement_wait{10};
/// Clients add their own prefix and stop at 64.
inline constexpr std::size_t public_name_length = 48;
/// Leaves half of a public name to the tool.
inline constexpr std::size_t prefix_length = 24;
inline constexpr std::size_t server_name_bytes = 256;
/// Some clients read only the first page, so a page holds as much as a stdio client can buffer.
inline constexpr std::size_t list_page_bytes = 4 * mebibyte;
/// `~/.claude.json` also holds history, and reaches tens of megabytes.
inline constexpr std::size_t config_file_bytes = 128 * mebibyte;

// -- The node -------------------------------------------------------------------------------------

/// How long `stop` and `restart` let open calls finish.
inline constexpr seconds drain_time{5};
/// How long a command waits for a node that it started, or for one that it stops.
inline constexpr seconds node_wait{20};

/// A backup or a commit, uncompressed. 3,261 tools take 4 MiB.
inline constexpr std::size_t unpacked_bytes = 1024 * mebibyte;

// -- A cluster ------------------------------------------------------------------------------------

/// One member of etcd gets this long, and then the next is asked. An election takes 1 to 2 s.
inline constexpr seconds etcd_attempt{2};
inline constexpr seconds etcd_patience{5};
inline constexpr milliseconds etcd_pause{100};
/// etcd takes 1.5 MiB a request by default.
inline constexpr std::size_t etcd_value_bytes = 512 * kibibyte;
inline constexpr std::size_t etcd_answer_bytes = 64 * mebibyte;
inline constexpr std::size_t etcd_page_keys = 500;
/// A watch that a network has dropped is silent, so each is replaced after this long.
inline constexpr seconds etcd_watch_life{30};
/// After so many commits, the next holds the whole catalog, and the earlier ones are deleted.
inline constexpr std::size_t etcd_log_packs = 64;
/// Each commit names so many of the last writers, so that a node can tell a history that has
/// forked.
inline constexpr std::size_t etcd_writers = 64;
/// How long a node's claims outlive it.
inline constexpr seconds member_lease{15};
inline constexpr seconds member_heartbeat{2};
/// How long a node can miss what others write, such as a lease's renewal, before it knows that.
inline constexpr seconds member_deafness =
    member_heartbeat + etcd_patience + etcd_attempt + seconds{1};
/// A node that has not renewed its lease for this long stops its children, which then have time to
/// end before the lease does.
inline constexpr seconds member_fence = member_lease - (2 * process_exit_wait) - seconds{1};
/// Without etcd, a node cannot hear that a token was revoked.
inline constexpr seconds token_trust{300};
/// Both ends of the way to another node's child write this often, and give up after three times it.
inline constexpr seconds tunnel_heartbeat{5};
/// How long a node waits for another's probe, or for its renewal of a grant.
inline constexpr seconds delegated_probe_time{180};
inline constexpr seconds renewal_wait{20};

} // namespace fleetgate::limits
