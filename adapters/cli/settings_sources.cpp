#include "adapters/cli/serve_options.hpp"
#include "adapters/config/document.hpp"
#include "adapters/config/files.hpp"
#include "adapters/config/surroundings.hpp"
#include "messages/own_json.hpp"
#include "messages/text.hpp"

#include <CLI/CLI.hpp>
#include <boost/algorithm/string.hpp>
#include <boost/json.hpp>
#include <fmt/format.h>

#include <map>

namespace fleetgate {
namespace {

/// `--max-children` has the key `max_children`, and the variable `FLEETGATE_MAX_CHILDREN`.
std::string key_of(const CLI::Option& option) {
  return boost::replace_all_copy(option.get_lnames().front(), "-", "_");
}

/// The others say where the settings are, or are no matter of the node's.
bool is_setting(const CLI::Option* option) {
  const auto key = key_of(*option);
  return key != "help" && key != "data_dir" && key != "config" && key != "detach";
}

bool takes_many(const CLI::Option& option) {
  return option.get_items_expected_max() > 1 && option.get_items_expected_min() > 0;
}

[[noreturn]] void reject(const std::string& place, std::string_view cause) {
  throw CLI::ValidationError{printable(fmt::format("{}: {}", place, cause))};
}

void give(CLI::Option& option, const std::vector<std::string>& values, const std::string& place) {
  if (values.empty())
    return;
  try {
    option.add_result(values);
    option.run_callback();
  } catch (const CLI::Error& error) {
    reject(place, error.what());
  }
}

using setting_table = std::map<std::string, boost::json::value>;

/// `[oidc]` with `issuer` is `oidc_issuer`, and a hyphen counts as an underscore.
void flatten(const boost::json::object& members, const std::string& prefix, const std::string& file,
             setting_table& table) {
  for (const auto& [name, value] : members) {
    const auto key = prefix + boost::replace_all_copy(std::string{name}, "-", "_");
    if (value.is_object())
      flatten(value.get_object(), key + "_", file, table);
    else if (!table.emplace(key, value).second)
      reject(file, fmt::format(R"("{}" is set twice)", key));
  }
}

setting_table read_settings(const std::filesystem::path& file) {
  const auto document = config::read_document(file);
  if (!document)
    throw CLI::ValidationError{printable(document.error().message)};
  if (!document->root.is_object())
    reject(file, "it must be a table of settings");
  if (!document->repeated.empty())
    reject(file, fmt::format(R"("{}" is set twice)", fmt::join(document->repeated.front(), "_")));
  if (document->root.get_object().contains("mcpServers") ||
      document->root.get_object().contains("mcp_servers"))
    reject(file, "this is a file of servers, and not of settings; pass it as --import");
  setting_table table;
  flatten(document->root.get_object(), "", file, table);
  return table;
}

std::vector<std::string> texts_of(const boost::json::value& given, const CLI::Option& option,
                                  const std::filesystem::path& file) {
  const auto place = fmt::format("{}: {}", file.string(), key_of(option));
  if (given.is_array() && !takes_many(option))
    reject(place, "it takes one value, and no list");
  std::vector<std::string> texts;
  for (const auto& one : given.is_array() ? given.get_array() : boost::json::array(1, given)) {
    if (one.is_structured())
      reject(place, "its list must be one of strings");
    auto text = one.is_string() ? std::string{one.get_string()} : serialize(one);
    if (one.is_null() || text.empty())
      continue;
    if (option.get_type_name().starts_with("FILE"))
      text = file.parent_path() / config::expand_home(text, current_surroundings().home());
    texts.push_back(std::move(text));
  }
  return texts;
}

} // namespace

void fill_settings(CLI::App& serve, const std::filesystem::path& file) {
  auto written = file.empty() ? setting_table{} : read_settings(file);
  const auto variables = current_surroundings().environment;
  for (auto* const option : serve.get_options(is_setting)) {
    const auto in_file = written.extract(key_of(*option));
    const auto variable = variables.find("FLEETGATE_" + boost::to_upper_copy(key_of(*option)));
    if (option->count() > 0)
      continue;
    if (variable != variables.end() && !variable->second.empty()) {
      std::vector<std::string> values{variable->second};
      if (takes_many(*option))
        boost::split(values, variable->second, boost::is_any_of(","));
      give(*option, values, variable->first);
    } else if (in_file) {
      give(*option, texts_of(in_file.mapped(), *option, file), file);
    }
  }
  if (written.contains("data_dir"))
    reject(file,
           R"("data_dir" cannot be set here, as every command needs it; set FLEETGATE_DATA_DIR)");
  if (!written.empty())
    reject(file, fmt::format(R"(there is no setting "{}"; see: fleetgate serve --help)",
                             written.begin()->first));
}

std::string describe_settings(const CLI::App& serve) {
  boost::json::object described;
  // A file is imported once, and the store is what is served.
  for (const auto* const option : serve.get_options(is_setting))
    if (option->count() > 0 && key_of(*option) != "import")
      described[key_of(*option)] = takes_many(*option)
                                       ? boost::json::value_from(option->results())
                                       : boost::json::value(option->results().back());
  return serialize(described);
}

std::filesystem::path key_file_of(const data_directory& files) {
  const auto settings = config::read_document(files.settings());
  const auto own = settings ? string_member(settings->root, "secret_key_file") : "";
  return own.empty() ? files.secret_key() : std::filesystem::path{own};
}

} // namespace fleetgate
