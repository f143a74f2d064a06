#pragma once

#include "messages/failure.hpp"
#include "messages/registration.hpp"

#include <boost/json/object.hpp>

#include <cstddef>
#include <initializer_list>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace fleetgate::config {

/// Reads the members of one entry by type. A member that is missing or null reads as nothing. So
/// does one of the wrong type, and the first such fault is kept, so that callers check only once.
class entry_fields {
public:
  explicit entry_fields(boost::json::object members);

  /// The first of these synonyms that the entry has, or else the first of them.
  [[nodiscard]] std::string_view spelling(std::initializer_list<std::string_view> keys) const;
  [[nodiscard]] bool has(std::string_view key) const;

  std::optional<std::string> text(std::string_view key);
  std::optional<bool> flag(std::string_view key);
  std::optional<std::size_t> count(std::string_view key, std::size_t most);
  /// From 0 to 1, to three places.
  std::optional<double> fraction(std::string_view key);
  std::optional<milliseconds> duration(std::string_view key, milliseconds unit);
  /// In these two, numbers and booleans read as their text.
  std::optional<std::vector<std::string>> list(std::string_view key);
  secret_map map(std::string_view key);
  /// A list of strings, or one string, split at spaces.
  std::vector<std::string> words(std::string_view key);

  /// Of any type. Null if there is none.
  const boost::json::value* take(std::string_view key);

  /// If this member is an object, its members can then be read as "KEY.NAME".
  void unfold(std::string_view key);

  /// Keeps `cause` unless there is an earlier one.
  void complain(std::string cause);
  [[nodiscard]] const std::optional<failure>& problem() const { return problem_; }

  /// The keys that hold something and that nobody has read.
  [[nodiscard]] std::vector<std::string> unread_keys() const;

private:
  std::nullopt_t reject(std::string_view key, std::string_view expected);

  boost::json::object members_;
  std::set<std::string, std::less<>> read_keys_;
  std::optional<failure> problem_;
};

} // namespace fleetgate::config
