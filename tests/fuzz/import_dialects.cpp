#include "adapters/config/client_config.hpp"
#include "adapters/config/dialect.hpp"
#include "adapters/config/entry_json.hpp"
#include "adapters/config/env_file.hpp"
#include "messages/text.hpp"
#include "tests/fuzz/scratch_root.hpp"
#include "tests/fuzz/targets.hpp"

#include <boost/json.hpp>

#include <algorithm>
#include <fstream>
#include <set>

namespace fleetgate::fuzz {
namespace {

namespace fs = std::filesystem;

/// Only the environment and the files have it, and the fuzzer cannot learn it from a comparison.
constexpr std::string_view private_value = "q7Zk-0f3b-Wm29-x8Lp";
constexpr std::string_view variables_file = "/project/fuzzed.env";

const import_surroundings& shell() {
  static const import_surroundings surroundings{
      .directory = "/project",
      .environment = {{"HOME", "/home"},
                      {"PATH", "/bin"},
                      {"EMPTY", ""},
                      {"BYTES", "\xff"},
                      {"DOLLARS", "${HOME}"},
                      {"TOKEN", std::string{private_value}}}};
  return surroundings;
}

void write_file(const fs::path& path, std::string_view text) {
  fs::create_directories(path.parent_path());
  std::ofstream{path, std::ios::binary} << text;
}

/// Gives the places of the clients' files.
std::set<std::string, std::less<>> furnish() {
  write_file("/project/.env", "KEY=" + std::string{private_value});
  write_file("/project/server.js", "");
  write_file("/project/bin/my server", "");
  std::set<std::string, std::less<>> places{"/project/fleet.json"};
  for (const auto& client : config::client_dialects()) {
    places.insert(config::user_file(client, shell()));
    if (!client.project_file.empty())
      places.insert(shell().directory / client.project_file);
  }
  return places;
}

void check_message(std::string_view text) {
  expect(!text.empty() && is_utf8(text), "a message is UTF-8 text");
  // Unlike `find`, this shows the fuzzer no comparison of memory.
  expect(std::ranges::search(text, private_value).empty(), "no message has a variable's value");
}

void check_export(const server_entry& entry) {
  namespace json = boost::json;
  const auto exported = json::serialize(write_entry(entry, secrets::revealed));
  const auto again = read_entry(entry.name, json::parse(exported).as_object());
  expect(again.has_value(), "an exported entry can be read");
  expect(again->how == entry.how, "an exported entry has the same launch");
  expect(again->settings == entry.settings, "an exported entry has the same settings");
}

void check_import(const outcome<client_config>& file) {
  if (!file)
    return check_message(file.error().message);
  std::set<std::string> ids;
  for (const auto& entry : file->entries) {
    expect(ids.insert(server_id(entry.name, entry.workspace)).second, "no two entries have one id");
    expect(!check_entry(entry), "an imported entry can be served");
    check_export(entry);
  }
  for (const auto& skipped : file->skipped)
    check_message(skipped.cause);
  std::ranges::for_each(file->notices, check_message);
}

} // namespace

/// The first line is the file's path, and the rest its text. Any other path than a client's, a
/// fleet file's or `variables_file` stands for an upload.
void import_dialects(std::string_view input) {
  const scratch_root confined;
  static const auto places = furnish();
  const auto path = take_line(input);
  if (path != variables_file && !places.contains(path))
    return check_import(read_uploaded_config("/upload", std::string{input}, shell()));
  write_file(path, input);
  if (path != variables_file)
    check_import(read_client_config(path, shell()));
  else if (const auto variables = config::read_env_file(path); !variables)
    check_message(variables.error().message);
  fs::remove(path);
}

} // namespace fleetgate::fuzz
