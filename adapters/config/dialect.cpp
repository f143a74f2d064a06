#include "adapters/config/dialect.hpp"

#include "adapters/config/document.hpp"
#include "adapters/config/files.hpp"

#include <algorithm>
#include <array>

namespace fleetgate::config {
namespace {

constexpr std::array dialects{
    dialect{.client = "claude-desktop",
            .user_file = ".config/Claude/claude_desktop_config.json",
            .path_hints = {"claude_desktop_config /claude-desktop."},
            .file_hints = {"globalShortcut preferences"}},
    dialect{.client = "claude-code",
            .variables = variable_syntax::braced,
            .timeout_unit = milliseconds{1},
            .typed = true,
            .defers_tools = true,
            .user_file = ".claude.json",
            .folder_variable = "CLAUDE_CONFIG_DIR",
            .project_file = ".mcp.json",
            .path_hints = {"/.mcp.json /.claude.json /claude-code."},
            .file_hints = {"numStartups"}},
    dialect{.client = "cursor",
            .variables = variable_syntax::editor,
            .user_file = ".cursor/mcp.json",
            .project_file = ".cursor/mcp.json",
            .path_hints = {".cursor/mcp.json /cursor.mcp."}},
    dialect{.client = "vscode",
            .servers_key = "servers",
            .variables = variable_syntax::editor,
            .typed = true,
            .user_file = ".config/Code/User/mcp.json",
            .project_file = ".vscode/mcp.json",
            .path_hints = {".vscode/mcp.json .vscode/settings.json User/settings.json"},
            .file_hints = {"servers"}},
    dialect{.client = "windsurf",
            .variables = variable_syntax::editor,
            .user_file = ".codeium/windsurf/mcp_config.json",
            .path_hints = {"windsurf/mcp_config.json /windsurf."}},
    dialect{.client = "gemini",
            .variables = variable_syntax::bare,
            .timeout_unit = milliseconds{1},
            .user_file = ".gemini/settings.json",
            .project_file = ".gemini/settings.json",
            .path_hints = {".gemini/settings.json /gemini.settings."},
            .file_hints = {"general security selectedAuthType ui"},
            .entry_hints = {"excludeTools httpUrl includeTools trust"}},
    dialect{.client = "codex",
            .servers_key = "mcp_servers",
            .defers_tools = true,
            .user_file = ".codex/config.toml",
            .folder_variable = "CODEX_HOME",
            .project_file = ".codex/config.toml",
            .file_hints = {"mcp_servers"}},
    dialect{.client = "zed",
            .servers_key = "context_servers",
            .timeout_unit = seconds{1},
            .user_file = ".config/zed/settings.json",
            .project_file = ".zed/settings.json",
            .file_hints = {"context_servers"}},
};

bool path_suggests(const dialect& client, const std::filesystem::path& file) {
  const auto tail = (file.parent_path().filename() += "/") += file.filename();
  return client.path_hints.any(
      [&](std::string_view hint) { return tail.native().find(hint) != std::string::npos; });
}

bool content_suggests(const dialect& client, const boost::json::value& root) {
  const auto has_any = [](const boost::json::value& value, word_list keys) {
    return keys.any([&](std::string_view key) { return object_at(value, {}).contains(key); });
  };
  return has_any(root, client.file_hints) ||
         std::ranges::any_of(object_at(root, {"mcpServers"}), [&](const auto& server) {
           return has_any(server.value(), client.entry_hints);
         });
}

} // namespace

std::span<const dialect> client_dialects() {
  return dialects;
}

const dialect& detect_dialect(const std::filesystem::path& file, const boost::json::value& root) {
  for (const auto& client : dialects)
    if (path_suggests(client, file))
      return client;
  for (const auto& client : dialects)
    if (content_suggests(client, root))
      return client;
  return fleet_dialect;
}

std::filesystem::path user_file(const dialect& client, const import_surroundings& surroundings) {
  const std::filesystem::path file = client.user_file;
  const std::filesystem::path folder = surroundings.variable(client.folder_variable).value_or("");
  if (folder.is_absolute())
    return folder / file.filename();
  const std::filesystem::path configs = surroundings.variable("XDG_CONFIG_HOME").value_or("");
  if (configs.is_absolute() && client.user_file.starts_with(".config/"))
    return configs / file.lexically_relative(".config");
  return surroundings.home() / file;
}

std::filesystem::path project_of(const std::filesystem::path& file,
                                 const import_surroundings& surroundings) {
  const auto folder = file.parent_path();
  if (file.filename() == ".mcp.json")
    return real_path(folder);
  const auto tail = folder.filename() / file.filename();
  const auto is_project_file = [&](const dialect& client) {
    return tail == client.project_file && file != user_file(client, surroundings);
  };
  if (tail != ".vscode/settings.json" && std::ranges::none_of(dialects, is_project_file))
    return {};
  const auto project = real_path(folder.parent_path());
  return project == real_path(surroundings.home()) ? std::filesystem::path{} : project;
}

} // namespace fleetgate::config
