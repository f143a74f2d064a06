#pragma once

#include "adapters/search/lexicon.hpp"
#include "messages/catalog.hpp"

#include <array>
#include <cstdint>
#include <vector>

namespace fleetgate::search {

/// Where in a tool a word stands.
enum field : std::uint8_t {
  tool_name,
  server_name,
  tool_description,
  server_description,
  parameter_name,
  parameter_description,
  field_count,
};

/// What a tool and its server say of themselves, counted.
struct tool_text {
  struct occurrence {
    term word = 0;
    std::array<std::uint8_t, field_count> counts{};
  };

  /// Each term once.
  std::vector<occurrence> terms;
  /// In words.
  std::array<float, field_count> lengths{};
};

/// One for each tool of the listing, in its order.
std::vector<tool_text> read_tools(const registration& server, const listing& listed,
                                  lexicon& words);

} // namespace fleetgate::search
