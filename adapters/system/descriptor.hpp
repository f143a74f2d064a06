#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace fleetgate {

/// Owns a file descriptor.
class descriptor {
public:
  descriptor() = default;
  explicit descriptor(int number) : number_(number) {}
  descriptor(descriptor&& other) noexcept : number_(other.release()) {}
  descriptor& operator=(descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~descriptor();

  explicit operator bool() const { return number_ >= 0; }
  [[nodiscard]] int number() const { return number_; }
  int release() { return std::exchange(number_, -1); }

private:
  int number_ = -1;
};

/// Blocks until all is written. Returns whether it was.
bool write_all(int target, std::string_view text);

/// Blocks until there is something to read. Gives nothing at the end, or after an error. The text
/// is valid until this thread's next call.
std::string_view read_some(int source);

/// Blocks until there is something to read, or for this long. Returns whether there is.
bool await_input(int source, std::chrono::milliseconds patience);

/// What the system says of `errno`, or of another error number.
std::string system_message(std::optional<int> number = std::nullopt);

} // namespace fleetgate
