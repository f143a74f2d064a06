#pragma once

#include "adapters/io/channel.hpp"

#include <functional>
#include <memory>
#include <optional>

namespace fleetgate {

/// Lets a thread that may block use code that is written for a loop.
class private_loop {
public:
  private_loop();
  ~private_loop();

  [[nodiscard]] io_context& io() const { return *io_; }

  /// Calls `begin` with a handler, and runs until that gets its result.
  template <class Result>
  Result await(auto&& begin) {
    std::optional<Result> result;
    catch_up();
    begin([&result](Result given) { result = std::move(given); });
    while (!result)
      run_one();
    return std::move(*result);
  }

private:
  /// Sees what has happened since it last ran, such as the end of a pooled connection.
  void catch_up();
  void run_one();

  std::unique_ptr<io_context> io_;
};

} // namespace fleetgate
