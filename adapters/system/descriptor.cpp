#include "adapters/system/descriptor.hpp"

#include "messages/limits.hpp"

#include <cerrno>
#include <system_error>
#include <vector>

#include <poll.h>
#include <unistd.h>

namespace fleetgate {
namespace {

/// Whether a failed call should be made again. An inherited descriptor may be non-blocking.
bool wait_to_retry(int number, short events) {
  pollfd wanted{number, events, 0};
  return errno == EINTR || (errno == EAGAIN && (poll(&wanted, 1, -1) >= 0 || errno == EINTR));
}

} // namespace

descriptor::~descriptor() {
  if (number_ >= 0)
    close(number_);
}

bool write_all(int target, std::string_view text) {
  while (!text.empty()) {
    if (const auto written = write(target, text.data(), text.size()); written >= 0)
      text.remove_prefix(static_cast<std::size_t>(written));
    else if (!wait_to_retry(target, POLLOUT))
      return false;
  }
  return true;
}

std::string_view read_some(int source) {
  thread_local std::vector<char> buffer(256 * limits::kibibyte);
  while (true) {
    if (const auto count = read(source, buffer.data(), buffer.size()); count >= 0)
      return {buffer.data(), static_cast<std::size_t>(count)};
    if (!wait_to_retry(source, POLLIN))
      return {};
  }
}

bool await_input(int source, std::chrono::milliseconds patience) {
  pollfd wanted{source, POLLIN, 0};
  return poll(&wanted, 1, static_cast<int>(patience.count())) != 0;
}

std::string system_message(std::optional<int> number) {
  return std::system_category().message(number.value_or(errno));
}

} // namespace fleetgate
