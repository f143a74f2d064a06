#pragma once

#include <CLI/CLI.hpp>

#include <cerrno>
#include <fstream>
#include <system_error>

#include <sched.h>
#include <unistd.h>

namespace fleetgate::bench {

/// Keeps work on large payloads from delaying the small calls that are timed on the same core.
inline void add_give_way_option(CLI::App& command) {
  const auto give_way = [] {
    // Linux may share a core out among sessions first, and only then by priority.
    if (setsid() != -1 || getsid(0) == getpid())
      std::ofstream{"/proc/self/autogroup"} << 19;
    const sched_param none = {};
    if (sched_setscheduler(0, SCHED_IDLE, &none) != 0)
      throw std::system_error{errno, std::generic_category(), "cannot lower the priority"};
  };
  command.add_flag_callback("--give-way", give_way, "Run only while the core has nothing else");
}

} // namespace fleetgate::bench
