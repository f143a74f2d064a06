#include "adapters/cli/commands.hpp"
#include "adapters/cli/terminal.hpp"
#include "adapters/config/known_clients.hpp"
#include "adapters/system/process.hpp"
#include "messages/text.hpp"
#include "messages/wire/raw_json.hpp"

#include <boost/algorithm/string.hpp>
#include <boost/json.hpp>
#include <fmt/format.h>

#include <set>

#include <unistd.h>

namespace fleetgate::commands {
namespace {

namespace json = boost::json;
using terminal::say;

void say_lines(const std::string& text) {
  std::vector<std::string> lines;
  boost::split(lines, boost::trim_right_copy_if(text, boost::is_any_of("\n")),
               boost::is_any_of("\n"));
  for (const auto& line : lines)
    say(line);
}

void print_content(std::string_view result) {
  const auto blocks = raw::elements(raw::find(result, "content"));
  for (const auto block : blocks) {
    if (!raw::says(raw::find(block, "type"), "text")) {
      terminal::json(block);
    } else if (auto text = raw::text(raw::find(block, "text")); isatty(STDOUT_FILENO) != 0) {
      say_lines(text);
    } else {
      write_all(STDOUT_FILENO, text.ends_with('\n') ? text : text + "\n");
    }
  }
  if (blocks.empty())
    terminal::json(result);
}

void print_tools(const std::vector<std::string_view>& definitions) {
  std::vector<std::vector<std::string>> rows{{"TOOL", "DESCRIPTION"}};
  for (const auto tool : definitions) {
    const auto description = boost::trim_copy(raw::text(raw::find(tool, "description")));
    rows.push_back({raw::text(raw::find(tool, "name")),
                    printable(description.substr(0, description.find('\n')), 70)});
  }
  terminal::table(rows);
}

/// What one of a client's files declares, and how much of that the node serves.
json::object replaced_in(const std::filesystem::path& path, const std::set<std::string>& served) {
  json::array imported;
  json::array missing;
  if (const auto file = read_client_config(path, current_surroundings())) {
    for (const auto& entry : file->entries)
      (served.contains(server_id(entry.name, entry.workspace)) || served.contains(entry.name)
           ? imported
           : missing)
          .emplace_back(entry.name);
  }
  return {{"file", path.string()}, {"replaces", imported}, {"not_imported", missing}};
}

void print_replaced(const json::value& place) {
  const auto names = [&](std::string_view key) {
    return fmt::to_string(fmt::join(json::value_to<std::vector<std::string>>(place.at(key)), ", "));
  };
  const auto file = terminal::text_at(place, "/file");
  if (const auto replaced = names("replaces"); !replaced.empty())
    terminal::remark(fmt::format("It replaces these in {}: {}", file, replaced));
  if (const auto missing = names("not_imported"); !missing.empty())
    terminal::remark(
        fmt::format("To replace {}, first run: fleetgate import {}", missing, shell_word(file)));
}

} // namespace

status tools(const context& command) {
  std::vector<std::string> definitions;
  for (std::optional<std::string> cursor = ""; cursor;) {
    const auto page = command.node.fetch({"GET", {"tools"}, {}, {{"cursor", *cursor}}});
    if (!page)
      return page.error();
    for (const auto tool : raw::elements(raw::find(*page, "tools")))
      definitions.emplace_back(tool);
    const auto next = raw::find(*page, "nextCursor");
    cursor = next.empty() ? std::nullopt : std::optional{raw::text(next)};
  }
  if (command.as_json) {
    terminal::json(
        std::string_view{fmt::format(R"({{"tools":[{}]}})", fmt::join(definitions, ","))});
    return 0;
  }
  print_tools({definitions.begin(), definitions.end()});
  return 0;
}

status find_tools(const context& command, const std::string& query, std::size_t limit) {
  const auto found = command.node.fetch(
      {"GET", {"tools"}, {}, {{"query", query}, {"limit", std::to_string(limit)}}});
  if (!found)
    return found.error();
  if (command.as_json) {
    terminal::json(std::string_view{*found});
    return 0;
  }
  const auto best = raw::elements(raw::find(*found, "tools"));
  const auto omitted = raw::elements(raw::find(*found, "omitted"));
  if (!best.empty())
    print_tools(best);
  else if (omitted.empty())
    say("No tool matches.");
  for (const auto name : omitted)
    terminal::remark(raw::text(name) + " matches too, but is too large for the answer");
  for (const auto server : raw::elements(raw::find(*found, "unavailable")))
    terminal::remark(fmt::format("{} is unavailable ({}); see: fleetgate servers",
                                 raw::text(raw::find(server, "server")),
                                 raw::text(raw::find(server, "state"))));
  return 0;
}

status call(const context& command, const std::string& tool, std::string arguments) {
  if (arguments == "-") {
    arguments.clear();
    for (std::string_view data; !(data = read_some(STDIN_FILENO)).empty();)
      arguments += data;
  }
  const auto result = command.node.fetch({"POST", {"tools", tool}, std::move(arguments)});
  if (!result)
    return result.error();
  if (command.as_json)
    terminal::json(std::string_view{*result});
  else
    print_content(*result);
  return raw::find(*result, "isError") == "true" ? 1 : 0;
}

status connect(const context& command, const std::string& client) {
  // The client may run with other variables, so any directory but the plain default is named.
  const auto surroundings = current_surroundings();
  std::vector<std::string> arguments{"stdio"};
  if (const auto& root = command.node.files().root();
      root != surroundings.home() / ".local/share/fleetgate")
    arguments.insert(arguments.end(), {"--data-dir", root});
  const auto advice = advise_connection(client, own_program(), arguments, surroundings);
  if (!advice)
    return advice.error();

  std::set<std::string> served;
  if (const auto fleet = command.node.fetch_json({"GET", {"servers"}}))
    for (const auto& server : fleet->at("servers").as_array())
      served.insert(terminal::text_at(server, "/id"));
  json::array places;
  for (const auto& file : advice->files)
    places.push_back(replaced_in(file, served));
  if (command.as_json) {
    terminal::json(json::object{{"client", client}, {"entry", advice->entry}, {"files", places}});
    return 0;
  }
  // Only the entry goes to standard output, so that it can be piped.
  terminal::remark(fmt::format("Put this in {}:", advice->files.front().string()));
  write_all(STDOUT_FILENO, advice->entry);
  std::ranges::for_each(places, print_replaced);
  return 0;
}

} // namespace fleetgate::commands
