#include "runtime/settings.hpp"

#include "adapters/system/files.hpp"
#include "messages/own_json.hpp"

#include <boost/json.hpp>
#include <fmt/format.h>

namespace fleetgate {

namespace json = boost::json;

outcome<node_settings> load_settings(const data_directory& files) {
  if (std::error_code unreadable; !std::filesystem::exists(files.settings(), unreadable))
    return node_settings{};
  const auto text = read_trimmed(files.settings());
  if (!text)
    return text.error();
  try {
    auto saved = json::value_from(node_settings{});
    for (const auto given = parse_own_json(*text); const auto& [name, value] : given.as_object())
      saved.at(name) = value;
    return json::value_to<node_settings>(saved);
  } catch (const std::exception&) {
    return failure{failure_code::invalid_input,
                   fmt::format("{} is damaged; \"fleetgate serve\" writes it again",
                               files.settings().string())};
  }
}

std::optional<failure> save_settings(const data_directory& files, const node_settings& settings) {
  return write_private(files.settings(), json::serialize(json::value_from(settings)));
}

} // namespace fleetgate
