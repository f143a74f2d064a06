#pragma once

#include "adapters/cluster/cluster_settings.hpp"
#include "adapters/identity/provider_settings.hpp"
#include "adapters/system/data_directory.hpp"
#include "adapters/telemetry/otlp_settings.hpp"
#include "messages/control_messages.hpp"

#include <boost/json/value.hpp>

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace fleetgate {

/// How a node serves.
struct node_settings {
  std::string listen = "127.0.0.1:7337";
  std::string public_url;
  /// Empty for the key in the data directory.
  std::string secret_key_file;
  bool anonymous = false;
  bool allow_plain_http = false;
  std::size_t max_children = limits::children;
  std::size_t max_principal_children = limits::principal_children;
  std::int64_t session_idle_s = limits::session_idle.count();
  std::string tls_cert;
  std::string tls_key;
  provider_settings oidc;
  int audit_days = limits::audit_days;
  int audit_mib = limits::audit_mebibytes;
  std::string tools{to_string(tool_mode::automatic)};
  int graph_days = limits::graph_days;
  int graph_mib = limits::graph_mebibytes;
  std::string log_format = "text";
  otlp_settings otlp;
  cluster_settings cluster;
};

struct serve_order {
  data_directory files;
  node_settings settings;
  std::vector<import_servers> imports;
  /// Run in the background. Standard error stays open until the node serves or has failed.
  bool detached = false;
  /// The settings as a file, which the data directory keeps for a node that a client starts.
  std::string remembered;
};

/// The commands that run actors, which an adapter cannot do itself.
struct runtime_commands {
  /// Runs a node. It returns only if the node could not start.
  std::function<failure(serve_order)> serve;
  /// Replays the trace in this file, and gives the report that `--json` prints.
  std::function<outcome<boost::json::value>(const std::string&)> replay;
};

/// Returns the exit status: 1 after a failure, and 2 for wrong usage.
int run_command_line(int argument_count, const char* const* arguments,
                     const runtime_commands& runtime);

} // namespace fleetgate
