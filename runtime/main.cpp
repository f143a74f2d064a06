#include "adapters/cli/command_line.hpp"
#include "adapters/cli/terminal.hpp"
#include "adapters/system/reaper.hpp"
#include "runtime/node.hpp"
#include "runtime/trace/replay.hpp"

#include <csignal>
#include <exception>

int main(int argument_count, char** arguments) {
  // A peer that has gone shows as a failed write.
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  try {
    if (argument_count == 1 && arguments[0] == fleetgate::reaper_name) {
      fleetgate::run_reaper();
      return 0;
    }
    return fleetgate::run_command_line(argument_count, arguments,
                                       {fleetgate::run_node, fleetgate::trace::replay_file});
  } catch (const std::exception& fault) {
    fleetgate::terminal::remark(std::string{"fleetgate: "} + fault.what());
    return 1;
  }
}
