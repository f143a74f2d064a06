#include "runtime/trace/writer.hpp"

#include "messages/version.hpp"

#include <boost/json.hpp>

namespace fleetgate::trace {

namespace json = boost::json;

writer::writer(secret key, bool with_payloads) : encoder_(aliases{std::move(key)}, with_payloads) {
  add_line(
      {{"trace", format_version}, {"fleetgate", product_version()}, {"payloads", with_payloads}});
}

void writer::introduce(const std::shared_ptr<const snapshot>& catalog) {
  encoder_.introduce(catalog);
  add_shared();
}

void writer::add(const step& taken) {
  if (taken.state.has_value()) {
    const auto state = encoder_.actor(taken.actor, taken.state);
    add_shared();
    add_line(state);
  }
  json::object line{
      {"step", ++steps_}, {"actor", taken.actor}, {"time", taken.time.time_since_epoch().count()}};
  line["got"] = encoder_.message(taken.message);
  for (auto& effect : encoder_.effects(taken))
    line[effect.key()] = std::move(effect.value());
  if (taken.fault_was_injected)
    line["injected"] = true;
  add_shared();
  add_line(line);
}

void writer::add_gap() {
  add_line({{"gap", ++gaps_}});
}

void writer::finish() {
  add_line({{"end", json::object{{"steps", steps_}, {"gaps", gaps_}}}});
}

void writer::add_shared() {
  for (const auto& value : encoder_.take_shared())
    add_line(value);
  if (encoder_.has_changed_definitions() && !std::exchange(has_said_changed_, true))
    add_line({{"definitions_changed", true}});
}

void writer::add_line(const json::object& line) {
  text_.append(json::serialize(line)).push_back('\n');
}

} // namespace fleetgate::trace
