#pragma once

#include "adapters/cli/commands.hpp"

namespace fleetgate::commands {

enum class verdict : std::uint8_t { passed, warning, failed, skipped };
BOOST_DESCRIBE_ENUM(verdict, passed, warning, failed, skipped)

struct check {
  std::string name;
  verdict status = verdict::passed;
  std::string detail;
  std::string remedy;
  /// Empty if it is about none.
  std::string server;
};

using check_list = std::vector<check>;

/// Prints them, and gives the exit status.
int conclude(const check_list& checks, bool as_json);

/// Examines each of these servers, a few at a time, and gives what `judge` makes of each answer.
check_list
examine_each(const node_client& node, const boost::json::array& servers, seconds patience,
             const std::function<check_list(const boost::json::value& server,
                                            const outcome<boost::json::value>& found)>& judge);

/// The check that doctor and canary share.
check launcher_check(const boost::json::value& server, const outcome<boost::json::value>& found);

/// A failed check for why a fresh start gave no lists, if it gave none.
std::optional<check> probe_failure(std::string name, const boost::json::value& server,
                                   const outcome<boost::json::value>& found);

status doctor(const context& command, seconds patience);
status doctor_langfuse(const context& command);

/// With no `server`, all of them.
status canary(const context& command, const std::string& server, const std::string& tool,
              seconds patience);

} // namespace fleetgate::commands
