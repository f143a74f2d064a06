#pragma once

#include "adapters/system/descriptor.hpp"
#include "messages/failure.hpp"

#include <array>
#include <filesystem>
#include <string>
#include <vector>

namespace fleetgate {

struct process_plan {
  std::filesystem::path program;
  /// From `argv[0]` on.
  std::vector<std::string> arguments;
  /// As NAME=VALUE.
  std::vector<std::string> environment;
  std::string directory;
  /// What a kept process must not reach; see `confine`.
  std::vector<std::string> hidden;
};

/// A process's standard input, output and error.
using standard_streams = std::array<descriptor, 3>;

/// A process, and our ends of the pipes that are its three streams.
struct running_process {
  int id = 0;
  descriptor input;
  descriptor output;
  descriptor errors;
};

/// Our ends, and those for the process.
outcome<std::pair<running_process, standard_streams>> make_standard_pipes();

/// Starts a process that leads a session of its own, with no other descriptor of ours. Blocks until
/// the program is loaded, and gives its id, or the negated number of an error.
int spawn_process(process_plan plan, const standard_streams& streams);

/// The same, on pipes.
outcome<running_process> start_process(process_plan plan);

/// Its message is the system's for this error number.
failure start_failure(int number);

void kill_group(int id);

/// Waits for a process of ours to exit.
void reap(int id);

/// A status from `waitpid` in words: "exited with status 1".
std::string describe_exit(int status);

/// The running program's file.
std::filesystem::path own_program();

/// Lets this process hold as many descriptors as the system allows it, and returns how many.
std::size_t raise_descriptor_limit();

} // namespace fleetgate
