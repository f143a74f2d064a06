#include "adapters/config/entry_fields.hpp"

#include "messages/text.hpp"

#include <boost/algorithm/string.hpp>
#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <utility>

namespace fleetgate::config {
namespace {

/// Longer than anyone waits, and far from overflowing a clock that it is added to.
constexpr std::chrono::days longest_duration{365};

std::optional<std::string> scalar_text(const boost::json::value& value) {
  if (value.is_string())
    return std::string{value.get_string()};
  if (value.is_double())
    return fmt::to_string(value.get_double());
  if (value.is_number() || value.is_bool())
    return boost::json::serialize(value);
  return std::nullopt;
}

double number_or_zero(const boost::json::value& value) {
  return to_number<double>(scalar_text(value).value_or("")).value_or(0);
}

bool is_empty(const boost::json::value& value) {
  return value.is_null() || (value.is_object() && value.get_object().empty()) ||
         (value.is_array() && value.get_array().empty());
}

} // namespace

entry_fields::entry_fields(boost::json::object members) : members_(std::move(members)) {}

std::string_view entry_fields::spelling(std::initializer_list<std::string_view> keys) const {
  const auto* found = std::ranges::find_if(keys, [&](std::string_view key) { return has(key); });
  return found != keys.end() ? *found : *keys.begin();
}

bool entry_fields::has(std::string_view key) const {
  const auto* value = members_.if_contains(key);
  return value != nullptr && !value->is_null();
}

std::optional<std::string> entry_fields::text(std::string_view key) {
  const auto* value = take(key);
  if (value == nullptr)
    return std::nullopt;
  return value->is_string() ? scalar_text(*value) : reject(key, "a string");
}

std::optional<bool> entry_fields::flag(std::string_view key) {
  const auto* value = take(key);
  if (value == nullptr)
    return std::nullopt;
  if (!value->is_bool())
    return reject(key, "true or false, without quotes");
  return value->get_bool();
}

std::optional<std::size_t> entry_fields::count(std::string_view key, std::size_t most) {
  const auto* value = take(key);
  if (value == nullptr)
    return std::nullopt;
  const auto number = number_or_zero(*value);
  if (number != std::floor(number) || number < 1 || number > static_cast<double>(most))
    return reject(key, fmt::format("a whole number from 1 to {}", most));
  return static_cast<std::size_t>(number);
}

std::optional<double> entry_fields::fraction(std::string_view key) {
  const auto* value = take(key);
  if (value == nullptr)
    return std::nullopt;
  const auto number = to_number<double>(scalar_text(*value).value_or("")).value_or(-1);
  if (std::isnan(number) || number < 0 || number > 1)
    return reject(key, "a number from 0 to 1");
  return std::round(number * 1000) / 1000;
}

std::optional<milliseconds> entry_fields::duration(std::string_view key, milliseconds unit) {
  const auto* value = take(key);
  if (value == nullptr)
    return std::nullopt;
  const auto length = number_or_zero(*value) * unit;
  if (std::isnan(length.count()) || length < milliseconds{1} || length > longest_duration)
    return reject(key, fmt::format("a number of {}, above zero and up to a year",
                                   unit == seconds{1} ? "seconds" : "milliseconds"));
  return std::chrono::round<milliseconds>(length);
}

std::optional<std::vector<std::string>> entry_fields::list(std::string_view key) {
  const auto* value = take(key);
  if (value == nullptr)
    return std::nullopt;
  if (!value->is_array())
    return reject(key, "a list of strings");
  std::vector<std::string> texts;
  for (const auto& element : value->get_array()) {
    auto text = scalar_text(element);
    if (!text)
      return reject(key, "a list of strings");
    texts.push_back(std::move(*text));
  }
  return texts;
}

secret_map entry_fields::map(std::string_view key) {
  const auto* value = take(key);
  if (value == nullptr)
    return {};
  if (!value->is_object()) {
    reject(key, "an object of names and values");
    return {};
  }
  secret_map texts;
  for (const auto& member : value->get_object()) {
    if (auto text = scalar_text(member.value()))
      texts.emplace(member.key(), std::move(*text));
    else if (!member.value().is_null())
      reject(fmt::format("{}.{}", key, printable(member.key())), "a string");
  }
  return texts;
}

std::vector<std::string> entry_fields::words(std::string_view key) {
  const auto* const value = members_.if_contains(key);
  const auto texts = value != nullptr && value->is_string()
                         ? std::vector{text(key).value()}
                         : list(key).value_or(std::vector<std::string>{});
  std::vector<std::string> all;
  boost::split(all, boost::join(texts, " "), boost::is_space());
  std::erase(all, "");
  return all;
}

void entry_fields::unfold(std::string_view key) {
  if (!has(key) || !members_.at(key).is_object())
    return;
  const auto inner = members_.at(key).get_object();
  members_.erase(key);
  for (const auto& member : inner)
    members_[fmt::format("{}.{}", key, std::string_view{member.key()})] = member.value();
}

void entry_fields::complain(std::string cause) {
  if (!problem_)
    problem_ = failure{failure_code::invalid_input, std::move(cause)};
}

std::vector<std::string> entry_fields::unread_keys() const {
  std::vector<std::string> keys;
  for (const auto& member : members_)
    if (!read_keys_.contains(std::string_view{member.key()}) && !is_empty(member.value()))
      keys.push_back(printable(member.key()));
  return keys;
}

const boost::json::value* entry_fields::take(std::string_view key) {
  read_keys_.emplace(key);
  return has(key) ? members_.if_contains(key) : nullptr;
}

std::nullopt_t entry_fields::reject(std::string_view key, std::string_view expected) {
  complain(fmt::format("\"{}\" must be {}", key, expected));
  return std::nullopt;
}

} // namespace fleetgate::config
