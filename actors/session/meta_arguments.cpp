#include "actors/session/meta_arguments.hpp"

#include "actors/session/meta_definitions.hpp"
#include "messages/limits.hpp"
#include "messages/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace fleetgate {
namespace {

/// JSON Schema takes `5.0` for an integer too.
bool is_count(std::string_view value) {
  constexpr double most_exact = 1e15;
  const auto number = to_number<double>(value).value_or(-1);
  return number >= 0 && number < most_exact && number == std::floor(number);
}

} // namespace

/// A stray argument is refused, since it is mostly one that was meant for the tool that is called.
meta_arguments::meta_arguments(meta_tool tool, const rpc_message& call)
  : tool_(tool), members_(raw::members(call.get("arguments"))) {
  if (const auto given = call.get("arguments");
      !given.empty() && given != "null" && !raw::is_object(given))
    complain("its arguments must be an object");
  const auto known = parameters_of(tool);
  for (const auto& [key, member] : members_) {
    const auto name = raw::text(key);
    if (std::ranges::find(known, name) == known.end())
      complain(fmt::format(R"(it has no parameter "{}", only {}{})", printable(name, 100),
                           fmt::join(known, ", "),
                           delegates(tool) ? R"(; put the tool's own inside "arguments")" : ""));
    else if (raw::find(members_, name).begin() != member.begin())
      complain(fmt::format(R"("{}" occurs twice)", name));
    if (problem_)
      break;
  }
}

bool meta_arguments::has(std::string_view name) const {
  const auto given = raw::find(members_, name);
  return !given.empty() && given != "null";
}

std::string_view meta_arguments::object(std::string_view name) {
  return value(name, raw::is_object, "an object");
}

std::optional<std::string> meta_arguments::text(std::string_view name) {
  const auto given = value(name, raw::is_string, "a string");
  auto said = raw::text(given);
  if (said.size() > limits::query_bytes)
    complain(fmt::format(R"("{}" can have {} bytes)", name, limits::query_bytes));
  return said.empty() ? std::nullopt : std::optional{std::move(said)};
}

std::string meta_arguments::required_text(std::string_view name) {
  auto said = text(name);
  if (!said)
    complain(fmt::format(R"(it needs a "{}")", name));
  return std::move(said).value_or("");
}

std::vector<std::string> meta_arguments::texts(std::string_view name, std::size_t most) {
  const auto given = raw::elements(value(name, raw::is_array, "a list of strings"));
  if (!std::ranges::all_of(given, raw::is_string))
    complain(fmt::format(R"("{}" must be a list of strings)", name));
  if (given.size() > most)
    complain(fmt::format(R"("{}" can have {} entries)", name, most));
  std::vector<std::string> all;
  if (!problem_)
    std::ranges::transform(given, std::back_inserter(all), raw::text);
  return all;
}

std::optional<std::uint64_t> meta_arguments::count(std::string_view name) {
  const auto number = to_number<double>(value(name, is_count, "a whole number"));
  return number ? std::optional{static_cast<std::uint64_t>(*number)} : std::nullopt;
}

bool meta_arguments::flag(std::string_view name) {
  return value(name, raw::is_boolean, "true or false") == "true";
}

void meta_arguments::complain(std::string_view fault) {
  if (!problem_)
    problem_ = {failure_code::invalid_input, fmt::format("{}: {}", to_string(tool_), fault)};
}

std::string_view meta_arguments::value(std::string_view name, bool (*fits)(std::string_view),
                                       std::string_view kind) {
  if (!has(name))
    return {};
  const auto given = raw::find(members_, name);
  if (!fits(given))
    complain(fmt::format(R"("{}" must be {})", name, kind));
  return problem_ ? std::string_view{} : given;
}

} // namespace fleetgate
