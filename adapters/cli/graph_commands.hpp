#pragma once

#include "adapters/cli/commands.hpp"

namespace fleetgate::commands {

struct graph_options {
  /// The node of neighbours or of a blast radius.
  std::string subject;
  /// As REST has them.
  std::map<std::string, std::string> query;
  std::string format = "tree";
};

status graph(const context& command, graph_question question, const graph_options& options);

} // namespace fleetgate::commands
