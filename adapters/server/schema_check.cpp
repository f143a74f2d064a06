#include "adapters/server/schema_check.hpp"

#include "adapters/config/document.hpp"
#include "messages/limits.hpp"
#include "messages/text.hpp"
#include "messages/wire/raw_json.hpp"

#include <boost/json.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace fleetgate {
namespace {

namespace json = boost::json;
using config::array_at;
using config::member;
using fault = std::optional<std::string>;

bool has_type(const json::value& value, const json::value& type) {
  if (type == "integer")
    return value.is_number() && std::floor(value.to_number<double>()) == value.to_number<double>();
  return (type == "number" && value.is_number()) || (type == "string" && value.is_string()) ||
         (type == "boolean" && value.is_bool()) || (type == "array" && value.is_array()) ||
         (type == "object" && value.is_object()) || (type == "null" && value.is_null());
}

bool is_same_value(const json::value& one, const json::value& other) {
  return one.is_number() && other.is_number() ? one.to_number<double>() == other.to_number<double>()
                                              : one == other;
}

std::string excerpt_of(const json::value& value) {
  std::array<char, limits::audit_target_bytes> room{};
  json::serializer writer;
  writer.reset(&value);
  return std::string{writer.read(room.data(), room.size())};
}

/// What one look at `value` costs, apart from its parts.
std::size_t steps_for(const json::value& value, const json::value& schema) {
  constexpr std::size_t bytes_a_step = 64;
  auto steps = 1 + (value.is_string() ? value.get_string().size() / bytes_a_step : 0) +
               (value.is_object() ? value.get_object().size() : array_at(value, {}).size());
  for (const auto* key : {"type", "enum", "required", "allOf", "anyOf", "oneOf"})
    steps += array_at(schema, {key}).size();
  return steps;
}

fault check_kind(const json::value& value, const json::value& schema) {
  const auto& type = member(schema, {"type"});
  const auto is_its = [&](const json::value& one) { return has_type(value, one); };
  if (type.is_array() ? std::ranges::none_of(type.get_array(), is_its)
                      : type.is_string() && !is_its(type))
    return "must be of the type " + excerpt_of(type);
  const auto is_it = [&](const json::value& one) { return is_same_value(one, value); };
  if (const auto& choices = member(schema, {"enum"});
      choices.is_array() && std::ranges::none_of(choices.get_array(), is_it))
    return "must be one of " + excerpt_of(choices);
  if (const auto* const fixed = schema.get_object().if_contains("const");
      fixed != nullptr && !is_it(*fixed))
    return "must be " + excerpt_of(*fixed);
  return std::nullopt;
}

fault check_bounds(const json::value& value, const json::value& schema) {
  const auto within = [&](double size, const char* least, const char* most, bool is_open) -> fault {
    for (const auto& [key, sign] : {std::pair{least, 1}, {most, -1}}) {
      const auto& bound = member(schema, {key});
      const auto room = bound.is_number() ? (size - bound.to_number<double>()) * sign : 1;
      if (room < 0 || (is_open && room == 0))
        return fmt::format("is beyond its {} of {}", key, bound.to_number<double>());
    }
    return std::nullopt;
  };
  const auto begins_character = [](unsigned char byte) { return (byte & 0xC0U) != 0x80U; };
  if (value.is_string())
    return within(static_cast<double>(std::ranges::count_if(value.get_string(), begins_character)),
                  "minLength", "maxLength", false);
  if (value.is_array())
    return within(static_cast<double>(value.get_array().size()), "minItems", "maxItems", false);
  if (!value.is_number())
    return std::nullopt;
  const auto closed = within(value.to_number<double>(), "minimum", "maximum", false);
  return closed ? closed
                : within(value.to_number<double>(), "exclusiveMinimum", "exclusiveMaximum", true);
}

class schema_walk {
public:
  explicit schema_walk(const json::value& root) : root_(root) {}

  fault check(const json::value& value, const json::value& schema, const std::string& path,
              std::size_t depth) {
    constexpr std::size_t deepest = 64;
    if (schema == false)
      return path + " is not allowed";
    if (!schema.is_object() || steps_ > limits::schema_steps || depth > deepest)
      return std::nullopt;
    steps_ += steps_for(value, schema);
    for (const auto rule : {check_kind, check_bounds})
      if (const auto found = rule(value, schema))
        return fmt::format("{} {}", path, *found);
    const auto parts = value.is_object()
                           ? check_members(value.get_object(), schema, path, depth + 1)
                           : check_items(array_at(value, {}), schema, path, depth + 1);
    return parts ? parts : check_combined(value, schema, path, depth + 1);
  }

private:
  fault check_members(const json::object& object, const json::value& schema,
                      const std::string& path, std::size_t depth) {
    for (const auto& name : array_at(schema, {"required"}))
      if (name.is_string() && !object.contains(name.get_string()))
        return fmt::format("{}.{} is missing", path, std::string_view{name.get_string()});
    const bool has_patterns = schema.get_object().contains("patternProperties");
    for (const auto& [key, value] : object) {
      const auto* const own = config::object_at(schema, {"properties"}).if_contains(key);
      if (own == nullptr && has_patterns)
        continue;
      if (auto found =
              check(value, own != nullptr ? *own : member(schema, {"additionalProperties"}),
                    fmt::format("{}.{}", path, std::string_view{key}), depth))
        return found;
    }
    return std::nullopt;
  }

  fault check_items(const json::array& items, const json::value& schema, const std::string& path,
                    std::size_t depth) {
    const auto& first = array_at(schema, {"prefixItems"});
    for (std::size_t index = 0; index < items.size(); ++index)
      if (auto found =
              check(items[index], index < first.size() ? first[index] : member(schema, {"items"}),
                    fmt::format("{}.{}", path, index), depth))
        return found;
    return std::nullopt;
  }

  /// `oneOf` counts as `anyOf`, since what is not checked here may be what tells its choices apart.
  fault check_combined(const json::value& value, const json::value& schema, const std::string& path,
                       std::size_t depth) {
    json::error_code leads_nowhere;
    if (const auto reference = config::text_at(schema, {"$ref"}); reference.starts_with('#'))
      if (const auto* const target = root_.find_pointer(reference.substr(1), leads_nowhere))
        if (auto found = check(value, *target, path, depth))
          return found;
    for (const auto& part : array_at(schema, {"allOf"}))
      if (auto found = check(value, part, path, depth))
        return found;
    const auto fails = [&](const json::value& choice) {
      return check(value, choice, path, depth).has_value();
    };
    for (const auto* key : {"anyOf", "oneOf"})
      if (const auto& choices = array_at(schema, {key});
          !choices.empty() && std::ranges::all_of(choices, fails))
        return path + " fits none of its schema's choices";
    return std::nullopt;
  }

  const json::value& root_;
  std::size_t steps_ = 0;
};

} // namespace

std::optional<std::string> argument_fault(std::string_view definition, std::string_view arguments) {
  json::parse_options options;
  options.max_depth = limits::json_depth;
  json::error_code gives_null;
  const auto schema = json::parse(raw::find(definition, "inputSchema"), gives_null, {}, options);
  const auto found =
      schema_walk{schema}.check(json::parse(arguments, gives_null), schema, "arguments", 0);
  return found ? fault{printable(*found, limits::audit_target_bytes)} : std::nullopt;
}

} // namespace fleetgate
