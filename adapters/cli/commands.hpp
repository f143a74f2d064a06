#pragma once

#include "adapters/cli/node_client.hpp"
#include "adapters/config/client_config.hpp"
#include "messages/control_messages.hpp"

#include <boost/json/object.hpp>

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

/// The commands. Each gives its exit status, or a failure for the caller to print.
namespace fleetgate::commands {

using status = outcome<int>;

struct context {
  node_client node;
  bool as_json = false;
};

// -- import_commands.cpp --------------------------------------------------------------------------

struct import_options {
  std::vector<std::string> files;
  bool prune = false;
  bool global = false;
};

/// Reads all the files, and remarks on what they leave out. One that is unusable fails them all.
outcome<std::vector<client_config>> read_files(const import_options& options);

status import(const context& command, const import_options& options);
status add(const context& command, const std::string& name, const boost::json::object& entry);

// -- fleet_commands.cpp ---------------------------------------------------------------------------

/// Makes a request, and prints its report as JSON or through `print`.
status report(const context& command, const node_client::request& wanted,
              const std::function<void(const boost::json::value&)>& print);

/// "13 tools, 4 prompts", or why the server has failed.
std::string summary_of(const boost::json::value& server);

status servers(const context& command);
status remove(const context& command, const std::string& name);
status refresh(const context& command, const boost::json::object& order);
status restart(const context& command, const std::string& name);
status export_fleet(const context& command, bool with_secrets);
status stop(const context& command);

// -- backup_commands.cpp --------------------------------------------------------------------------

status backup(const context& command, const std::string& path);
/// `key_file` is empty for a backup that was made under the node's own key.
status restore(const context& command, const std::string& path, const std::string& key_file);

// -- access_commands.cpp --------------------------------------------------------------------------

struct audit_options {
  std::map<std::string, std::string> query;
  bool follows = false;
  bool as_lines = false;
};

/// One for each deny rule that matches nothing.
std::vector<std::string> warnings_in(const boost::json::value& profiles);

status profiles(const context& command);
status approve(const context& command, const std::string& server, const boost::json::object& order);
status audit(const context& command, const audit_options& options);
status create_token(const context& command, const boost::json::object& order);
status list_tokens(const context& command);
status revoke_token(const context& command, const std::string& name);

// -- login_commands.cpp ---------------------------------------------------------------------------

/// With no `secrets` to read, it prints a link and waits.
status login(const context& command, const std::string& server,
             const std::vector<std::string>& secrets);
status logout(const context& command, const std::string& server, const std::string& principal);
status logins(const context& command);

// -- inspection_commands.cpp ----------------------------------------------------------------------

/// With no `id`, the whole tree.
status actors(const context& command, const std::string& id, bool watches);
status logs(const context& command, const std::string& name, bool follows);

// -- dashboard_command.cpp ------------------------------------------------------------------------

status dashboard(const context& command, bool opens);

// -- trace_commands.cpp ---------------------------------------------------------------------------

status trace(const context& command, const std::string& path, bool with_payloads);
status replay(const context& command, const std::function<outcome<boost::json::value>()>& run);

// -- client_commands.cpp --------------------------------------------------------------------------

status tools(const context& command);
status find_tools(const context& command, const std::string& query, std::size_t limit);
status call(const context& command, const std::string& tool, std::string arguments);
status connect(const context& command, const std::string& client);

} // namespace fleetgate::commands
