#include "actors/generation/instructions.hpp"

#include "messages/text.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace fleetgate {

/// Each server gets an equal share, and what one leaves goes to those after it.
std::string gather_instructions(const catalog_view& view) {
  std::vector<const route*> authors;
  for (const auto& [id, server] : view.servers)
    if (!server.listed->traits.instructions.empty())
      authors.push_back(&server);
  std::string all;
  for (auto left = authors.size(); const auto* const author : authors) {
    const auto& prefix = author->server->prefix;
    const auto heading = fmt::format(
        "{}## Server: {}{}\n\n", all.empty() ? "" : "\n\n", author->server->entry.name,
        prefix.empty() ? "" : fmt::format(" (its tools and prompts are named {}__NAME)", prefix));
    constexpr std::size_t least_useful_bytes = 200;
    const auto room = limits::instructions_bytes - all.size();
    const auto share = std::max(room / left--, heading.size() + least_useful_bytes);
    if (share > room)
      break;
    all += heading + shortened(author->listed->traits.instructions, share - heading.size() - 3);
  }
  return all;
}

std::string instructions_for_search(const catalog_view& view) {
  std::string text = "Most tools here are not listed. Search for them with find_tools, one action "
                     "at a time. list_catalog has each server's tools and instructions.";
  if (!view.instructions.empty() && view.instructions.size() <= limits::search_instructions_bytes)
    return text + "\n\n" + view.instructions;
  for (const auto* separator = " Servers: "; const auto& [id, way] : view.servers) {
    if (text.size() > limits::search_instructions_bytes)
      return text + ", and more";
    text += std::exchange(separator, ", ") + way.server->entry.name;
  }
  return text;
}

} // namespace fleetgate
