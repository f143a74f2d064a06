#pragma once

#include "messages/failure.hpp"
#include "messages/limits.hpp"
#include "messages/secret.hpp"

#include <boost/describe.hpp>

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace fleetgate {

using secret_map = std::map<std::string, secret>;

/// Stands for the caller's directory in a process's command, arguments, environment and `cwd`.
inline constexpr std::string_view workspace_placeholder = "${workspaceFolder}";

/// A server that the node runs and speaks to over stdio.
struct process_launch {
  std::string command;
  std::vector<secret> arguments;
  /// What the entry declares. It wins over `launch_context::environment`.
  secret_map environment;
  /// The entry's own `cwd`. If empty, the process starts in its caller's directory.
  std::string directory;

  bool operator==(const process_launch&) const = default;
};
BOOST_DESCRIBE_STRUCT(process_launch, (), (command, arguments, environment, directory))

/// What cannot be found out about a server's OAuth provider. Most entries need none of it.
struct oauth_settings {
  /// A client that was registered by hand.
  std::string client_id;
  std::optional<secret> client_secret;
  /// To ask for these, and not for what the server suggests.
  std::vector<std::string> scopes;
  /// The only provider to use. Its host may be private.
  std::string issuer;
  /// The client gets tokens for itself, which serve all callers.
  bool is_machine = false;
  /// To register a client even where a metadata document would do, as a provider cannot fetch one
  /// from a private network.
  bool registers = false;

  bool operator==(const oauth_settings&) const = default;
};
BOOST_DESCRIBE_STRUCT(oauth_settings, (),
                      (client_id, client_secret, scopes, issuer, is_machine, registers))

/// A server that the node reaches over Streamable HTTP or HTTP+SSE.
struct remote_launch {
  secret url;
  secret_map headers;
  /// The authorities to trust, in place of the system's.
  std::string ca_file;
  /// Someone other than an admin gave the address, so it must not lead into the node's own network.
  bool public_only = false;
  oauth_settings oauth;

  bool operator==(const remote_launch&) const = default;
};
BOOST_DESCRIBE_STRUCT(remote_launch, (), (url, headers, ca_file, public_only, oauth))

/// Whether its headers or its URL give an `Authorization`, which leaves no room for a login's.
bool has_own_authorization(const remote_launch& remote);

using launch = std::variant<process_launch, remote_launch>;

/// Where an entry was imported. It is recorded so that a process starts the same way whoever
/// started the node, and is no part of what makes two entries identical.
struct launch_context {
  std::string directory;
  /// The allow-listed variables, PATH among them.
  secret_map environment;

  bool operator==(const launch_context&) const = default;
};
BOOST_DESCRIBE_STRUCT(launch_context, (), (directory, environment))

/// Which callers share one process or upstream session.
enum class isolation_mode : std::uint8_t { workspace, principal, shared, session };
BOOST_DESCRIBE_ENUM(isolation_mode, workspace, principal, shared, session)

struct server_settings {
  /// The prefix that the entry asks for. Without one it is made from the server's name.
  std::optional<std::string> prefix;
  isolation_mode isolation = isolation_mode::workspace;
  milliseconds timeout = limits::call_time;
  /// How far progress can extend `timeout`. Without one, to `limits::extended_timeouts` times it.
  std::optional<milliseconds> max_timeout;
  milliseconds start_timeout = limits::start_time;
  /// How long a child may go unused before it stops, whoever still holds it.
  std::optional<milliseconds> idle_stop;
  std::size_t max_concurrency = limits::concurrent_calls;
  /// Whether a local server gets the roots of callers other than the owner.
  bool roots = false;
  /// Whether a local server may serve others than the owner with the node's files in its reach.
  bool unconfined = false;
  /// Whether a new or changed tool waits for approval.
  bool pin = false;
  /// For a server that has registered itself: how long it stays without a renewal.
  std::optional<milliseconds> lease;
  std::string description;
  /// If set, only these tools are served. Upstream names, sorted.
  std::optional<std::vector<std::string>> enabled_tools;
  /// Never served. Upstream names, sorted.
  std::vector<std::string> disabled_tools;
  /// The names of the services that it talks to, for the graph.
  std::vector<std::string> binds;
  /// In a cluster, the one node that may run it. Empty for any.
  std::string node;

  bool operator==(const server_settings&) const = default;
};
BOOST_DESCRIBE_STRUCT(server_settings, (),
                      (prefix, isolation, timeout, max_timeout, start_timeout, idle_stop,
                       max_concurrency, roots, unconfined, pin, lease, description, enabled_tools,
                       disabled_tools, binds, node))

/// A server as a user declares it.
struct server_entry {
  std::string name;
  /// The project directory in which alone it is offered, or empty if it is offered everywhere.
  std::string workspace;
  launch how;
  server_settings settings;
  launch_context context;

  bool operator==(const server_entry&) const = default;
};
BOOST_DESCRIBE_STRUCT(server_entry, (), (name, workspace, how, settings, context))

/// An entry that the catalog has admitted.
struct registration {
  /// See `server_id`.
  std::string id;
  server_entry entry;
  std::string prefix;
  /// The generation that brought this launch and these settings. A child serves one revision.
  std::uint64_t revision = 0;
  /// The files that declare it. The empty name stands for `fleetgate add`.
  std::vector<std::string> sources;
  /// Higher for a later server. Unlike a revision, it outlasts a change and a restore.
  std::uint64_t arrival = 0;

  bool operator==(const registration&) const = default;
};
BOOST_DESCRIBE_STRUCT(registration, (), (id, entry, prefix, revision, sources, arrival))

using registration_ptr = std::shared_ptr<const registration>;

/// `NAME`, or `NAME@/DIRECTORY` for a project's server.
std::string server_id(std::string_view name, std::string_view workspace);

/// The source of the servers that this principal has registered under a lease.
inline std::string lease_source(const std::string& principal) {
  return "the lease of " + principal;
}

/// The launcher's name, or the host and port: all that may be shown of a launch.
std::string public_target(const launch& how);

/// Why this entry could never be served, if so. Every way of adding a server passes here.
std::optional<failure> check_entry(const server_entry& entry);

} // namespace fleetgate
