#include "adapters/config/profile_form.hpp"

#include "adapters/config/entry_fields.hpp"
#include "messages/access.hpp"
#include "messages/text.hpp"

#include <boost/json.hpp>
#include <fmt/format.h>

namespace fleetgate {
namespace {

namespace json = boost::json;
using texts = std::vector<std::string>;

std::optional<texts> read_list(config::entry_fields& fields, std::string_view key,
                               bool holds_rules) {
  auto list = fields.list(key);
  if (list && list->size() > limits::profile_rules)
    fields.complain(fmt::format(R"("{}" can have {} entries)", key, limits::profile_rules));
  for (const auto& rule : holds_rules ? list.value_or(texts{}) : texts{})
    if (const auto fault = rule_fault(rule))
      fields.complain(
          fmt::format(R"("{}" in "{}" is no rule: {})", printable(rule, 100), key, *fault));
  return list;
}

outcome<profile> read_profile(const std::string& name, const json::value& declared) {
  if (!is_plain_name(name))
    return failure{.message = fmt::format("its name takes 1 to {} letters, digits and _ - . @",
                                          limits::plain_name_length)};
  if (name == owner_principal)
    return failure{.message = "this name is reserved"};
  if (!declared.is_object())
    return failure{.message = "it must be an object"};
  config::entry_fields fields{declared.get_object()};
  constexpr std::size_t most_calls = 1'000'000'000;
  profile read{.name = name,
               .deny = read_list(fields, "deny", true).value_or(texts{}),
               .read_only = fields.flag("read_only").value_or(false),
               .calls_per_minute = fields.count("calls_per_minute", most_calls).value_or(0),
               .groups = read_list(fields, "groups", false).value_or(texts{}),
               .registers = read_list(fields, "register", false).value_or(texts{}),
               .private_addresses = fields.flag("private_addresses").value_or(false),
               .always_load = read_list(fields, "always_load", true).value_or(texts{})};
  // A profile for servers that register themselves allows only that, unless it says more.
  read.allow =
      read_list(fields, "allow", true).value_or(read.registers.empty() ? texts{"*"} : texts{});
  const auto role = parse_role(fields.text("role").value_or("none"));
  if (!role)
    fields.complain(R"("role" must be "viewer", "operator", "admin" or "none")");
  read.role = role.value_or(control_role::none);
  if (const auto mode = fields.text("tools")) {
    read.tools = parse_tool_mode(*mode);
    if (!read.tools)
      fields.complain(std::string{tool_mode_advice});
  }
  const auto known = write_profile({.calls_per_minute = 1, .tools = tool_mode::all});
  for (const auto& [key, value] : declared.get_object()) {
    if (!known.contains(key) && key != "description")
      fields.complain(fmt::format(R"("{}" is not a key of a profile)", printable(key, 100)));
    // Elsewhere these are forgiven, but here the guess could allow what was not meant.
    if ((key == "allow" && value.is_null()) ||
        (value.is_array() && !std::ranges::all_of(value.get_array(), &json::value::is_string)))
      fields.complain(fmt::format(R"("{}" must be a list of strings)", printable(key, 100)));
  }
  if (fields.problem())
    return fields.problem().value();
  return read;
}

} // namespace

outcome<std::vector<profile>> read_profiles(const json::value& declared) {
  std::vector<profile> profiles;
  if (declared.is_null())
    return profiles;
  if (!declared.is_object())
    return failure{.message = R"("profiles" must be an object with a key for each profile)"};
  for (const auto& [name, value] : declared.get_object()) {
    auto read = read_profile(std::string{name}, value);
    if (!read)
      return failure{.message = fmt::format(R"(the profile "{}": {})", printable(name, 100),
                                            read.error().message)};
    profiles.push_back(std::move(*read));
  }
  return profiles;
}

json::object write_profile(const profile& rules) {
  json::object out{{"allow", json::value_from(rules.allow)},
                   {"deny", json::value_from(rules.deny)},
                   {"read_only", rules.read_only},
                   {"role", to_string(rules.role)},
                   {"groups", json::value_from(rules.groups)},
                   {"register", json::value_from(rules.registers)},
                   {"private_addresses", rules.private_addresses},
                   {"always_load", json::value_from(rules.always_load)}};
  if (rules.tools)
    out["tools"] = to_string(*rules.tools);
  if (rules.calls_per_minute != 0)
    out["calls_per_minute"] = rules.calls_per_minute;
  return out;
}

} // namespace fleetgate
