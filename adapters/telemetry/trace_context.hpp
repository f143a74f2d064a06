#pragma once

#include "messages/session_messages.hpp"

#include <random>

namespace fleetgate {

/// W3C trace context, as a request's HTTP headers give it.
struct context_headers {
  std::string_view parent;
  std::string_view state;
};

/// The ids in a `from_client::span`, in hexadecimal.
struct span_ids {
  std::string_view trace;
  std::string_view span;
  /// Empty for a root.
  std::string_view parent;

  explicit span_ids(std::string_view text);
};

/// Begins spans, and puts into requests the context that their servers are to get.
class span_starter {
public:
  /// With no `sample`, it begins no spans.
  explicit span_starter(std::optional<double> sample) : sample_(sample) {}

  /// Leaves the request's bytes alone unless it has something to add.
  void start(from_client& incoming, context_headers headers = {}) {
    if (sample_ || !headers.parent.empty())
      add_context(incoming, headers);
  }

private:
  void add_context(from_client& incoming, context_headers headers);
  std::string random_id();

  std::optional<double> sample_;
  std::mt19937_64 random_{(std::uint64_t{std::random_device{}()} << 32U) | std::random_device{}()};
};

} // namespace fleetgate
