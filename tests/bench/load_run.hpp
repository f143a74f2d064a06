#pragma once

#include "tests/bench/load_client.hpp"
#include "tests/bench/load_transport.hpp"

#include <chrono>
#include <cstddef>
#include <optional>
#include <vector>

#include <sys/types.h>

namespace fleetgate::bench {

struct load_plan {
  load_target target;
  load_work work;
  std::size_t connections = 1;
  /// With a rate, calls are due at even times, and one that finds no free connection is timed from
  /// when it was due. Without, each connection calls again as soon as it is answered.
  std::optional<double> calls_per_second;
  std::chrono::duration<double> warm_up = std::chrono::seconds{1};
  std::chrono::duration<double> window = std::chrono::seconds{2};
  /// How long the handshake may take, and the calls that are open at the end of the window.
  std::chrono::duration<double> patience = std::chrono::seconds{5};
  std::vector<pid_t> metered_processes;
};

/// What happened from the end of the warm-up to the last answer.
struct load_result {
  std::chrono::nanoseconds elapsed = {};
  std::chrono::nanoseconds processor_time = {};
  std::size_t resident_bytes = 0;
  /// One for each call, shortest first. Never empty.
  std::vector<std::chrono::nanoseconds> latencies;
};

/// Throws if any answer is wrong or never comes.
load_result run_load(const load_plan& plan);

} // namespace fleetgate::bench
