#include "runtime/trace/comparison.hpp"

#include "messages/text.hpp"

#include <boost/json.hpp>
#include <fmt/format.h>

#include <algorithm>

namespace fleetgate::trace {
namespace {

namespace json = boost::json;

std::size_t common_length(std::string_view one, std::string_view other) {
  return static_cast<std::size_t>(std::ranges::mismatch(one, other).in1 - one.begin());
}

/// Both values, from a little before the place where they part.
difference excerpts_of(const json::value& recorded, const json::value& replayed) {
  constexpr std::size_t lead = 80;
  constexpr std::size_t longest = 300;
  const auto text_of = [](const json::value& value) {
    if (value.is_null())
      return std::string{"nothing"};
    return value.is_string() ? std::string{value.get_string()} : json::serialize(value);
  };
  const auto one = text_of(recorded);
  const auto other = text_of(replayed);
  const auto start = std::max(common_length(one, other), lead) - lead;
  const auto excerpt = [&](const std::string& text) {
    return (start > 0 ? "..." : "") + printable(std::string_view{text}.substr(start), longest);
  };
  return {"", excerpt(one), excerpt(other)};
}

std::optional<difference> under(const auto& segment, std::optional<difference> found) {
  if (found)
    found->at = fmt::format("/{}{}", segment, found->at);
  return found;
}

bool is_reference(const json::object& value) {
  return value.size() == 1 && value.contains("shared");
}

/// `pattern` begins with an alias, and `text` with whatever that stood for. Drops both.
bool skip_what_it_hid(std::string_view& pattern, std::string_view& text) {
  pattern.remove_prefix(aliases::length);
  const auto following = pattern.substr(0, aliases::find(pattern));
  const bool is_last = following.size() == pattern.size();
  const auto at = is_last ? text.rfind(following) : text.find(following);
  if (at != std::string_view::npos)
    text.remove_prefix(at);
  return at != std::string_view::npos;
}

} // namespace

std::optional<difference> comparison::between(const json::value& recorded,
                                              const json::value& replayed,
                                              std::string_view member) {
  if (recorded.is_object() && replayed.is_object())
    return between(recorded.get_object(), replayed.get_object());
  if (recorded.is_array() && replayed.is_array()) {
    const auto& one = recorded.get_array();
    const auto& other = replayed.get_array();
    const json::value nothing;
    for (std::size_t index = 0; index < std::max(one.size(), other.size()); ++index)
      if (auto found = between(index < one.size() ? one[index] : nothing,
                               index < other.size() ? other[index] : nothing, member))
        return under(index, std::move(found));
    return std::nullopt;
  }
  const bool is_same = recorded.is_string() && replayed.is_string()
                           ? fits(recorded.get_string(), replayed.get_string(),
                                  member == "message" || member == "lines")
                           : recorded == replayed;
  return is_same ? std::nullopt : std::optional{excerpts_of(recorded, replayed)};
}

std::optional<difference> comparison::between(const json::object& recorded,
                                              const json::object& replayed) {
  if (is_reference(recorded) && is_reference(replayed)) {
    const auto one = recorded.at("shared").to_number<std::uint64_t>();
    const auto other = replayed.at("shared").to_number<std::uint64_t>();
    if (!compared_.emplace(one, other).second)
      return std::nullopt;
    return between(recorded_.at(one), replayed_.at(other));
  }
  const json::value nothing;
  for (const auto& [name, value] : recorded) {
    const auto* const other = replayed.if_contains(name);
    if (auto found = between(value, other != nullptr ? *other : nothing, name))
      return under(std::string_view{name}, std::move(found));
  }
  for (const auto& [name, value] : replayed)
    if (!recorded.contains(name))
      return under(std::string_view{name}, excerpts_of(nothing, value));
  return std::nullopt;
}

/// An alias in the trace fits what an actor wrote itself. One in the replay fits only itself,
/// except in a failure or a log line, where an actor quotes what the trace has hidden from it.
bool comparison::fits(std::string_view recorded, std::string_view replayed, bool quotes_payloads) {
  if (recorded == replayed)
    return true;
  while (true) {
    const auto plain = std::min(
        {common_length(recorded, replayed), aliases::find(recorded), aliases::find(replayed)});
    recorded.remove_prefix(plain);
    replayed.remove_prefix(plain);
    const auto one = recorded.substr(0, aliases::length);
    const auto other = replayed.substr(0, aliases::length);
    if (aliases::is_alias(one) && aliases::is_alias(other)) {
      if (aliases::is_blank(other))
        names_.bind(other, one);
      else if (one != other)
        return false;
      recorded.remove_prefix(aliases::length);
      replayed.remove_prefix(aliases::length);
    } else if (aliases::is_alias(one)) {
      if (!skip_what_it_hid(recorded, replayed))
        return false;
    } else if (!aliases::is_alias(other) || !quotes_payloads) {
      return recorded.empty() && replayed.empty();
    } else if (!skip_what_it_hid(replayed, recorded)) {
      return false;
    }
  }
}

} // namespace fleetgate::trace
