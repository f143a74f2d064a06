#include "actors/rules/names.hpp"

#include "messages/encoding.hpp"
#include "messages/text.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace fleetgate::names {
namespace {

constexpr std::size_t hash_length = 8;
/// What MCP itself allows in a tool's name, beside dots.
constexpr std::size_t bare_name_length = 128;

/// Each run of other characters becomes one underscore, and none at the ends.
std::string made_safe(std::string_view text) {
  std::string safe;
  bool in_gap = false;
  for (const char character : text) {
    const bool after_gap = std::exchange(in_gap, !is_name_character(character));
    if (in_gap)
      continue;
    if (after_gap && !safe.empty())
      safe += '_';
    safe += character;
  }
  return safe;
}

std::string with_hash(std::string_view stem, std::string_view identity, std::size_t length) {
  return fmt::format("{}_{}", stem.substr(0, length - hash_length - 1),
                     sha256(identity).substr(0, hash_length));
}

std::string joined(std::string_view prefix, std::string_view name) {
  return prefix.empty() ? std::string{name} : fmt::format("{}__{}", prefix, name);
}

} // namespace

std::string prefix_for(std::string_view server_name) {
  auto safe = made_safe(server_name);
  return safe.empty() || safe.size() > limits::prefix_length ? distinct_prefix_for(server_name)
                                                             : safe;
}

std::string distinct_prefix_for(std::string_view server_name) {
  const auto safe = made_safe(server_name);
  return with_hash(safe.empty() ? "server" : safe, server_name, limits::prefix_length);
}

std::optional<std::string> plain_name(const registration& server, std::string_view upstream) {
  const bool bare = server.prefix.empty();
  const auto is_allowed = [&](char character) {
    return is_name_character(character) || (bare && character == '.');
  };
  auto name = joined(server.prefix, upstream);
  if (name.size() > (bare ? bare_name_length : limits::public_name_length) ||
      !std::ranges::all_of(name, is_allowed))
    return std::nullopt;
  return name;
}

std::string hashed_name(const registration& server, std::string_view upstream) {
  return with_hash(joined(server.prefix, made_safe(upstream)),
                   fmt::format("{}\n{}", server.id, upstream), limits::public_name_length);
}

std::string alias_prefix(const registration& server) {
  // In lower case, which is what clients that normalise URIs would make of a host.
  return fmt::format("fleetgate://{}/", sha256(server.id).substr(0, hash_length));
}

} // namespace fleetgate::names
