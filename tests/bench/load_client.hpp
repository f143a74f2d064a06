#pragma once

#include "tests/bench/load_transport.hpp"

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace fleetgate::bench {

/// What one call is.
struct load_work {
  std::string tool = "echo";
  std::size_t argument_bytes = 0;
  std::size_t result_bytes = 0;
  /// If not zero, a call reads all pages of the tool list. Gateways change names in many ways, so
  /// each of these tools is known by `item` and its number, anywhere in its name.
  std::size_t listed_tools = 0;
};

/// One MCP client. It throws if an answer is wrong.
class load_client {
public:
  load_client(boost::asio::io_context& loop, const load_target& target, load_work work);

  boost::asio::awaitable<void> open();
  boost::asio::awaitable<void> call();
  boost::asio::awaitable<void> close() { return transport_.close(); }

private:
  boost::asio::awaitable<void> shake_hands();
  boost::asio::awaitable<void> call_echo();
  boost::asio::awaitable<void> list_tools();
  [[nodiscard]] std::string echo_request(std::int64_t id, std::string_view message) const;

  load_transport transport_;
  era era_;
  load_work work_;
  /// The members of a request's `params`, and of a call's arguments, that never change.
  std::string fixed_parameters_;
  std::string fixed_arguments_;
  std::string padding_;
};

} // namespace fleetgate::bench
