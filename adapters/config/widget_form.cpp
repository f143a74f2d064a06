#include "adapters/config/widget_form.hpp"

#include "adapters/config/entry_fields.hpp"
#include "adapters/config/entry_json.hpp"
#include "messages/own_json.hpp"
#include "messages/profile.hpp"
#include "messages/text.hpp"

#include <boost/json.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace fleetgate {
namespace {

bool has_rounded_number(const boost::json::value& value) {
  if (const auto* const members = value.if_object())
    return std::ranges::any_of(*members, has_rounded_number,
                               [](const auto& member) -> auto& { return member.value(); });
  if (const auto* const items = value.if_array())
    return std::ranges::any_of(*items, has_rounded_number);
  return value.is_double() && std::abs(value.get_double()) >= 0x1p63;
}

} // namespace

outcome<widget> read_widget(const std::string& name, const boost::json::value& declared) {
  if (!is_plain_name(name))
    return failure{.message = fmt::format("its name takes 1 to {} letters, digits and _ - . @",
                                          limits::plain_name_length)};
  if (!declared.is_object())
    return failure{.message = "it must be a valid JSON object"};
  const auto text = boost::json::serialize(declared);
  if (text.size() > limits::widget_bytes)
    return failure{failure_code::too_large,
                   fmt::format("it is larger than {} bytes", limits::widget_bytes)};
  if (!parse_own_json(text).is_object())
    return failure{failure_code::too_large, "its arguments are nested too deeply"};
  config::entry_fields fields{declared.get_object()};
  widget card{.name = name,
              .title = fields.text("title").value_or(name),
              .server = fields.text("server").value_or(""),
              .tool = fields.text("tool").value_or(""),
              .fields = fields.list("fields").value_or(std::vector<std::string>{}),
              .interval =
                  fields.duration("interval_s", seconds{1}).value_or(limits::widget_interval),
              .is_allowed = fields.flag("allow").value_or(false)};
  if (const auto* const arguments = fields.take("arguments")) {
    card.arguments = boost::json::serialize(*arguments);
    if (!arguments->is_object())
      fields.complain(R"("arguments" must be an object)");
    if (has_rounded_number(*arguments))
      fields.complain(R"(a number in "arguments" is beyond 64 bits, and would be rounded)");
  }
  for (const auto& key : fields.unread_keys())
    fields.complain(fmt::format(R"("{}" is not a key of a widget)", key));
  if (card.tool.empty())
    fields.complain(R"(it needs a "tool")");
  // Or it could come to mean another server's tool.
  if (card.is_allowed && card.server.empty())
    fields.complain(R"(with "allow" it needs a "server")");
  if (card.interval < limits::shortest_widget_interval ||
      card.interval > limits::longest_widget_interval)
    fields.complain(fmt::format(R"("interval_s" must be at least {} and at most {})",
                                limits::shortest_widget_interval.count(),
                                limits::longest_widget_interval.count()));
  if (fields.problem())
    return fields.problem().value();
  return card;
}

outcome<std::vector<widget>> read_widgets(const boost::json::value& declared) {
  std::vector<widget> cards;
  if (declared.is_null())
    return cards;
  if (!declared.is_object())
    return failure{.message = R"("widgets" must be an object with a key for each widget)"};
  for (const auto& [name, value] : declared.get_object()) {
    auto card = read_widget(std::string{name}, value);
    if (!card)
      return failure{.message = fmt::format(R"(the widget "{}": {})", printable(name, 100),
                                            card.error().message)};
    cards.push_back(std::move(*card));
  }
  return cards;
}

boost::json::object write_widget(const widget& card) {
  boost::json::object out{{"title", card.title},
                          {"server", card.server},
                          {"tool", card.tool},
                          {"fields", boost::json::value_from(card.fields)},
                          {"interval_s", in_seconds(card.interval)},
                          {"allow", card.is_allowed}};
  out["arguments"] = parse_own_json(card.arguments);
  return out;
}

} // namespace fleetgate
