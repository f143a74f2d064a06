#include "messages/limits.hpp"
#include "messages/text.hpp"
#include "messages/wire/compose.hpp"
#include "messages/wire/json_reader.hpp"
#include "messages/wire/rpc_message.hpp"
#include "tests/fuzz/targets.hpp"

#include <boost/json.hpp>

#include <algorithm>
#include <optional>

namespace fleetgate::fuzz {
namespace {

namespace json = boost::json;

/// Text that is JSON just if `input` is, without the two things that RFC 8259 allows and Boost.JSON
/// refuses: lone surrogates and huge exponents.
std::string within_boosts_limits(std::string_view input) {
  std::string text;
  bool is_in_exponent = false;
  for (const char character : input) {
    const bool is_digit = character >= '0' && character <= '9';
    if (is_digit && is_in_exponent)
      text += '0';
    else if ((character == 'd' || character == 'D') && text.ends_with("\\u"))
      text += 'c';
    else
      text += character;
    is_in_exponent = character == 'e' || character == 'E' ||
                     (is_in_exponent && (is_digit || character == '+' || character == '-'));
  }
  return text;
}

std::optional<json::value> read_by_boost(std::string_view text) {
  json::error_code error;
  auto value = json::parse(text, error, {}, {.max_depth = limits::json_depth});
  return error ? std::nullopt : std::optional{std::move(value)};
}

/// Whether `span` is the member `name` of `object`, or is empty as there is none.
bool is_member(std::string_view span, const json::value& object, std::string_view name) {
  const auto* const member = object.is_object() ? object.get_object().if_contains(name) : nullptr;
  return member == nullptr ? span.empty() : read_by_boost(span) == *member;
}

void check_members(std::span<const raw::member> members, std::string_view object) {
  json::object joined;
  for (const auto& [key, value] : members)
    joined[raw::text(key)] = read_by_boost(value).value();
  expect(raw::is_object(object) ? read_by_boost(object) == json::value(joined) : members.empty(),
         "the members are those that Boost.JSON finds");
}

void check_against_boost(const rpc_message& message, const json::value& whole) {
  const auto& envelope = whole.as_object();
  expect(read_by_boost(message.text()) == whole, "a message keeps its meaning");
  expect(envelope.at("jsonrpc") == "2.0", "a message is of JSON-RPC 2.0");
  expect(message.is_answer() != envelope.contains("method"), "just an answer has no method");
  expect(is_member(message.method_value(), whole, "method"), "the method is Boost.JSON's");
  const bool is_error = message.kind() == rpc_message::type::error;
  expect(is_member(message.id(), whole, "id") || (is_error && message.id().empty()),
         "the id is Boost.JSON's");
  const auto* const answer_name = is_error ? "error" : "result";
  expect(is_member(message.body(), whole, message.is_answer() ? answer_name : "params") ||
             (message.body().empty() && envelope.at("params").is_null()),
         "the body is Boost.JSON's");
  check_members(message.members(), message.body());
  check_members(message.meta(), message.get("_meta"));
  const auto body = read_by_boost(message.body()).value_or(nullptr);
  for (const auto* const name : {"name", "uri", "arguments", "_meta"})
    expect(is_member(message.get(name), body, name), "a member is found by its name");
}

void check_edits(std::string_view object, json::object expected) {
  expected.erase("name");
  expect(read_by_boost(raw::without(object, "name")) == json::value(expected),
         "removing a member changes no other");
  expected["name"] = 1;
  expect(read_by_boost(raw::with(object, R"("name":1)")) == json::value(expected),
         "adding a member changes no other");
}

void check_batch(std::string_view text, const std::optional<json::value>& whole) {
  json::array parts;
  for (const auto& part : split_batch(text))
    parts.push_back(read_by_boost(part).value_or(nullptr));
  const auto* const batch = whole ? whole->if_array() : nullptr;
  if (batch != nullptr)
    expect(batch->size() > limits::batch_messages ? parts.empty() : parts == *batch,
           "a batch is split into its elements");
}

/// What holds for any input, whatever Boost.JSON makes of it.
void check_outcome(std::string_view input) {
  const auto parsed = rpc_message::parse(std::string{input});
  if (!parsed) {
    expect(rpc_message::parse(compose::refusal(parsed.error()).str()).has_value(),
           "a refusal is itself a message");
    return;
  }
  const auto& message = **parsed;
  std::string on_one_line{input};
  std::ranges::replace(on_one_line, '\r', ' ');
  std::ranges::replace(on_one_line, '\n', ' ');
  expect(message.text() == on_one_line, "only line breaks are changed");
  expect(read_by_boost(within_boosts_limits(input)).has_value(), "a message is JSON");
}

bool is_json(std::string_view text) {
  raw::reader reader{text};
  reader.value();
  return reader.finish() && is_utf8(text);
}

} // namespace

void envelope(std::string_view input) {
  const auto text = within_boosts_limits(input);
  const auto whole = read_by_boost(text);
  expect(is_json(input) == whole.has_value(), "the grammar is that of Boost.JSON");
  check_outcome(input);
  check_batch(text, whole);
  const auto parsed = rpc_message::parse(text);
  if (!parsed) {
    expect(!whole || parsed.error().code != rpc_code::parse_error, "JSON is no parse error");
    return;
  }
  const auto& message = **parsed;
  check_against_boost(message, whole.value());
  if (!message.body().empty())
    check_edits(message.body(), read_by_boost(message.body()).value().as_object());
}

} // namespace fleetgate::fuzz
