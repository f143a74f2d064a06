#include "adapters/system/interruption.hpp"

#include <csignal>

#include <unistd.h>

namespace fleetgate {
namespace {

volatile std::sig_atomic_t interrupted_target = -1;

void write_a_byte(int /*signal*/) {
  [[maybe_unused]] const auto written = write(interrupted_target, "\n", 1);
}

std::string_view crash_message;

void explain(int /*signal*/) {
  [[maybe_unused]] const auto written =
      write(STDERR_FILENO, crash_message.data(), crash_message.size());
  _exit(1);
}

} // namespace

void explain_crashes(std::string_view message) {
  crash_message = message;
  for (const int signal : {SIGSEGV, SIGBUS, SIGABRT})
    static_cast<void>(std::signal(signal, explain));
}

void write_when_interrupted(const descriptor& target) {
  interrupted_target = target.number();
  struct sigaction action{};
  action.sa_handler = write_a_byte;
  action.sa_flags = static_cast<int>(SA_RESTART | SA_RESETHAND);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP})
    sigaction(signal, &action, nullptr);
}

} // namespace fleetgate
