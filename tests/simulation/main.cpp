#include "messages/text.hpp"
#include "runtime/actor_host.hpp"
#include "tests/simulation/run.hpp"

#include <fmt/format.h>

#include <fstream>
#include <span>

namespace {

using namespace fleetgate;
using simulation::recording;

/// Recording and replaying a run takes many times as long as the run.
constexpr std::uint64_t seeds_a_replay = 25;

/// Returns whether the seed passed.
bool try_seed(caf::actor_system& system, std::uint64_t seed,
              std::map<std::string, std::size_t>& counts) {
  auto verdict = simulation::run(system, seed,
                                 seed % seeds_a_replay == 0 ? recording::checked : recording::none);
  for (const auto& [name, count] : verdict.counts)
    counts[name] += count;
  if (verdict.violation.empty())
    return true;
  if (verdict.trace.empty())
    verdict.trace = simulation::run(system, seed, recording::whole).trace;
  const auto path = fmt::format("seed-{}.jsonl", seed);
  std::ofstream{path} << verdict.trace;
  fmt::print("Seed {} failed: {}\nIts trace is in {}\n", seed, verdict.violation, path);
  return false;
}

} // namespace

int main(int argument_count, char** arguments) {
  const std::span words{arguments + 1, arguments + argument_count};
  const auto count = words.empty() ? 1000 : to_number<std::uint64_t>(words[0]);
  const auto first = words.size() < 2 ? 1 : to_number<std::uint64_t>(words[1]);
  if (!count || !first || words.size() > 2) {
    fmt::print(stderr, "Usage: fleetgate_simulation [SEEDS [FIRST_SEED]]\n");
    return 2;
  }
  actor_host actors;
  std::map<std::string, std::size_t> counts;
  for (auto seed = *first; seed < *first + *count; ++seed)
    if (!try_seed(actors.system(), seed, counts))
      return 1;
  fmt::print("{} seeds passed, from {}.\n", *count, *first);
  for (const auto& [name, times] : counts)
    fmt::print("{:>12} {}\n", times, name);
  return 0;
}
