#include "adapters/cli/check_list.hpp"
#include "adapters/cli/terminal.hpp"
#include "messages/text.hpp"

#include <boost/json.hpp>
#include <fmt/format.h>

#include <set>

namespace fleetgate::commands {
namespace {

namespace json = boost::json;
using terminal::text_at;

/// By their names at the server.
std::set<std::string> expected_tools(const json::value& server, const std::string& wanted) {
  std::set<std::string> tools;
  for (const auto& served : server.at("tool_names").as_array())
    if (wanted.empty() || text_at(served, "/name") == wanted)
      tools.insert(text_at(served, "/tool"));
  return tools.empty() && !wanted.empty() ? std::set{wanted} : tools;
}

check advertised_check(const json::value& server, const outcome<json::value>& found,
                       const std::string& wanted) {
  auto lacking = expected_tools(server, wanted);
  const auto expected = std::ssize(lacking);
  const auto& listed = found ? found->at("tools").as_array() : json::array{};
  for (const auto& tool : listed)
    lacking.erase(text_at(tool, ""));
  if (auto failed = probe_failure("advertised", server, found);
      failed && (listed.empty() || !lacking.empty()))
    return *failed;
  for (const auto& tool : lacking)
    if (const auto* const fault = found->at("left_out").as_object().if_contains(tool))
      return {"advertised", verdict::failed,
              fmt::format("{} cannot be served: {}", tool, text_at(*fault, "")),
              "have its server mend its definition"};
  if (!lacking.empty())
    return {"advertised", verdict::failed,
            fmt::format("a fresh start does not list {}", fmt::join(lacking, ", ")),
            "check the server's version and settings"};
  return {"advertised", verdict::passed,
          "a fresh start lists " +
              (wanted.empty() ? "the catalog's " + terminal::counted(expected, "tool") : wanted)};
}

/// As other commands have it: by id, or by name as seen from this directory.
json::array servers_called(const std::string& name, json::array servers) {
  if (name.empty())
    return servers;
  std::error_code deleted;
  const std::string here = std::filesystem::current_path(deleted);
  json::array best;
  for (const auto& server : servers) {
    const auto workspace = text_at(server, "/workspace");
    const bool is_offered =
        text_at(server, "/name") == name && (workspace.empty() || is_within(here, workspace));
    if ((is_offered || text_at(server, "/id") == name) &&
        (best.empty() || workspace.size() > text_at(best.front(), "/workspace").size()))
      best = json::array(1, server);
  }
  return best;
}

} // namespace

status canary(const context& command, const std::string& server, const std::string& tool,
              seconds patience) {
  const auto fleet =
      command.node.fetch_json({"GET", {"servers"}, {}, {{"tools", "true"}}, patience});
  const auto servers =
      fleet ? servers_called(server, fleet->at("servers").as_array()) : json::array{};
  if (servers.empty())
    return conclude({{"declared", verdict::failed,
                      fleet ? "the catalog has no such server" : fleet.error().message,
                      fleet ? "fleetgate import FILE" : "fleetgate serve", server},
                     {"launcher", verdict::skipped, "there is no server", "", server},
                     {"advertised", verdict::skipped, "there is no server", "", server}},
                    command.as_json);
  const auto judge = [&](const json::value& one, const outcome<json::value>& found) {
    const auto launcher = launcher_check(one, found);
    return check_list{{"declared", verdict::passed,
                       fmt::format("generation {} has it", text_at(*fleet, "/catalog_generation"))},
                      launcher,
                      launcher.status == verdict::failed
                          ? check{"advertised", verdict::skipped, "it cannot be started"}
                          : advertised_check(one, found, tool)};
  };
  return conclude(examine_each(command.node, servers, patience, judge), command.as_json);
}

} // namespace fleetgate::commands
