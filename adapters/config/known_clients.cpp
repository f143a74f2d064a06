#include "adapters/config/known_clients.hpp"

#include "adapters/config/dialect.hpp"
#include "messages/text.hpp"

#include <boost/json/serialize.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <iterator>

namespace fleetgate {
namespace {

constexpr std::string_view json_entry = R"({{
  "{key}": {{
    "fleetgate": {{{type}
      "command": {command},
      "args": [{arguments}]
    }}
  }}
}}
)";

constexpr std::string_view toml_entry = R"([{key}.fleetgate]
command = {command}
args = [{arguments}]
)";

/// TOML reads a JSON string alike.
std::string quote(std::string_view text) {
  return boost::json::serialize(boost::json::string_view{text});
}

std::string entry_text(const config::dialect& client, const std::string& command,
                       std::vector<std::string> arguments) {
  if (client.defers_tools)
    arguments.insert(arguments.end(), {"--tools", "all"});
  std::vector<std::string> quoted;
  std::ranges::transform(arguments, std::back_inserter(quoted), quote);
  return fmt::format(fmt::runtime(client.user_file.ends_with(".toml") ? toml_entry : json_entry),
                     fmt::arg("key", client.servers_key),
                     fmt::arg("type", client.typed ? "\n      \"type\": \"stdio\"," : ""),
                     fmt::arg("command", quote(command)),
                     fmt::arg("arguments", fmt::join(quoted, ", ")));
}

} // namespace

std::vector<std::string> known_client_names() {
  std::vector<std::string> names;
  for (const auto& dialect : config::client_dialects())
    names.emplace_back(dialect.client);
  return names;
}

outcome<connection_advice> advise_connection(std::string_view client, const std::string& command,
                                             const std::vector<std::string>& arguments,
                                             const import_surroundings& surroundings) {
  const auto dialects = config::client_dialects();
  const auto dialect = std::ranges::find(dialects, client, &config::dialect::client);
  if (dialect == dialects.end())
    return failure{failure_code::not_found,
                   fmt::format("\"{}\" is not a known client; choose one of {}", printable(client),
                               fmt::join(known_client_names(), ", "))};
  connection_advice advice{.entry = entry_text(*dialect, command, arguments),
                           .files = {config::user_file(*dialect, surroundings)}};
  const auto project_file = surroundings.directory / dialect->project_file;
  if (!dialect->project_file.empty() && project_file != advice.files.front())
    advice.files.push_back(project_file);
  return advice;
}

} // namespace fleetgate
