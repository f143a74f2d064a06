#include "adapters/config/file_layout.hpp"

#include "messages/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <initializer_list>

namespace fleetgate::config {
namespace {

namespace json = boost::json;

bool lists(const json::value& root, const key_path& path, std::string_view name) {
  return std::ranges::any_of(
      array_at(root, path), [&](const json::value& listed) { return text_at(listed, {}) == name; });
}

/// Gemini CLI's list names a tool with or without its server.
void add_gemini_exclusions(std::vector<std::string>& tools, const json::array& excluded,
                           const std::string& server) {
  for (const auto& listed : excluded) {
    auto tool = text_at(listed, {});
    for (const auto& prefix : {server + "__", "mcp_" + server + "_"})
      if (tool.starts_with(prefix))
        tool.remove_prefix(prefix.size());
    // With parentheses it restricts the built-in shell tool.
    if (!tool.empty() && !tool.ends_with(')'))
      tools.emplace_back(tool);
  }
}

} // namespace

std::vector<server_group> find_server_groups(const json::value& root) {
  std::vector<server_group> groups{{.path = {"mcpServers"}},      {.path = {"servers"}},
                                   {.path = {"mcp", "servers"}},  {.path = {"mcp.servers"}},
                                   {.path = {"context_servers"}}, {.path = {"mcp_servers"}}};
  for (const auto& project : object_at(root, {"projects"}))
    groups.push_back({.path = {"projects", project.key(), "mcpServers"}, .project = project.key()});
  std::erase_if(groups, [&](const auto& group) { return member(root, group.path).is_null(); });
  return groups;
}

bool is_listed_off(const json::value& root, const server_group& group, std::string_view server) {
  const auto omits = [&](const key_path& allowed) {
    return !array_at(root, allowed).empty() && !lists(root, allowed, server);
  };
  return lists(root, {"projects", group.project, "disabledMcpServers"}, server) ||
         lists(root, {"mcp", "excluded"}, server) || lists(root, {"excludeMCPServers"}, server) ||
         omits({"mcp", "allowed"}) || omits({"allowMCPServers"});
}

std::vector<std::string> tools_listed_off(const json::value& root, const std::string& server) {
  std::vector<std::string> tools;
  add_gemini_exclusions(tools, array_at(root, {"tools", "exclude"}), server);
  add_gemini_exclusions(tools, array_at(root, {"excludeTools"}), server);
  const std::string chosen{text_at(root, {"agent", "default_profile"})};
  const auto& profile = member(root, {"agent", "profiles", chosen.empty() ? "write" : chosen});
  for (const auto& tool : object_at(profile, {"context_servers", server, "tools"}))
    if (tool.value() == false)
      tools.emplace_back(tool.key());
  return tools;
}

std::map<std::string, std::string, std::less<>> input_defaults(const json::value& root) {
  std::map<std::string, std::string, std::less<>> defaults;
  for (const auto& path : {key_path{"inputs"}, key_path{"mcp", "inputs"}})
    for (const auto& input : array_at(root, path))
      if (const auto value = text_at(input, {"default"}); !value.empty())
        defaults.emplace(text_at(input, {"id"}), value);
  return defaults;
}

std::vector<std::string> file_notices(const json::value& root) {
  std::vector<std::string> notices;
  for (const auto& project : object_at(root, {"projects"}))
    for (const auto& server : object_at(root, {"mcpServers"}))
      if (lists(project.value(), {"disabledMcpServers"}, server.key()))
        notices.push_back(fmt::format("{}: it is turned off in {}, but will be offered there too",
                                      printable(server.key()), printable(project.key())));
  return notices;
}

} // namespace fleetgate::config
