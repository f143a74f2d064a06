#pragma once

#include "messages/secret.hpp"

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace fleetgate::trace {

/// Names what a trace must not hold, such as `~3fa85f6457b1~`. Equal texts get equal aliases, so
/// actors that compare them decide as they did. The key is never written, so no guess can be tried.
///
/// A replay has no key. What its actors write themselves gets a *blank*, which fits any alias.
class aliases {
public:
  static constexpr std::size_t length = 14;

  /// For a replay.
  aliases() = default;
  explicit aliases(secret key) : key_(std::move(key)) {}

  [[nodiscard]] bool is_replaying() const { return !key_; }

  [[nodiscard]] std::string of(std::string_view text) const;

  /// The same, for a text that a client will bring back.
  std::string of_returning(std::string_view text);

  /// This blank has turned out to stand where the trace has `alias`.
  void bind(std::string_view blank, std::string_view alias);

  /// `text`, with the replay's own values for the aliases that were bound.
  [[nodiscard]] std::string restore(std::string text) const;

  /// The position of the next alias or blank.
  static std::size_t find(std::string_view text, std::size_t from = 0);
  static bool is_alias(std::string_view text) { return text.size() == length && find(text) == 0; }
  static bool is_blank(std::string_view alias) { return alias[1] == '?'; }

private:
  std::optional<secret> key_;
  /// By the number in their blanks, from 1.
  std::vector<std::string> returning_;
  std::map<std::string, std::string, std::less<>> bound_;
};

} // namespace fleetgate::trace
