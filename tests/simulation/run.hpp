#pragma once

#include <caf/fwd.hpp>

#include <cstdint>
#include <map>
#include <string>

namespace fleetgate::simulation {

enum class recording : std::uint8_t {
  none,
  /// From a moment that the seed chooses, and then the trace is replayed and searched for leaks.
  checked,
  /// From the start, with payloads.
  whole,
};

struct verdict {
  /// The first rule that was broken, or empty.
  std::string violation;
  std::string trace;
  std::map<std::string, std::size_t> counts;
};

/// A minute of faults, the time to heal, and a stop. The same seed takes the same course, however
/// it is recorded.
verdict run(caf::actor_system& system, std::uint64_t seed, recording mode);

} // namespace fleetgate::simulation
