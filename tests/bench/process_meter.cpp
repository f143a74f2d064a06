#include "tests/bench/process_meter.hpp"

#include <fmt/format.h>

#include <ctime>
#include <fstream>
#include <optional>
#include <stdexcept>

#include <unistd.h>

namespace fleetgate::bench {
namespace {

std::optional<std::chrono::nanoseconds> time_used(pid_t process, bool must_run) {
  clockid_t clock = {};
  timespec used = {};
  if (clock_getcpuclockid(process, &clock) == 0 && clock_gettime(clock, &used) == 0)
    return std::chrono::seconds{used.tv_sec} + std::chrono::nanoseconds{used.tv_nsec};
  if (must_run)
    throw std::runtime_error{fmt::format("cannot read the CPU time of process {}", process)};
  return std::nullopt;
}

} // namespace

process_meter::process_meter(std::span<const pid_t> processes) : gateway_{processes.front()} {
  for (const auto process : processes)
    if (const auto used = time_used(process, process == gateway_))
      used_at_start_[process] = *used;
}

std::chrono::nanoseconds process_meter::processor_time() const {
  std::chrono::nanoseconds total{};
  for (const auto& [process, before] : used_at_start_)
    total += time_used(process, process == gateway_).value_or(before) - before;
  return total;
}

std::size_t process_meter::resident_bytes() const {
  std::size_t total_pages = 0;
  for (const auto& [process, before] : used_at_start_) {
    std::ifstream figures{fmt::format("/proc/{}/statm", process)};
    std::size_t mapped_pages = 0;
    std::size_t resident_pages = 0;
    std::size_t file_pages = 0;
    if (figures >> mapped_pages >> resident_pages >> file_pages)
      total_pages += resident_pages - (process == gateway_ ? 0 : file_pages);
    else if (process == gateway_)
      throw std::runtime_error{fmt::format("cannot read the memory use of process {}", process)};
  }
  return total_pages * static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
}

} // namespace fleetgate::bench
