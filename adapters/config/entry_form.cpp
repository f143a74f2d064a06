#include "adapters/config/entry_form.hpp"

#include "adapters/config/inventory_form.hpp"
#include "adapters/config/word_list.hpp"
#include "messages/profile.hpp"

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <utility>

namespace fleetgate::config {
namespace {

constexpr word_list process_types{"stdio local"};
constexpr word_list remote_types{"http sse streamable-http streamable_http streamablehttp remote"};

process_launch read_process(entry_fields& fields) {
  process_launch process{.command = fields.text("command").value_or(""),
                         .environment = fields.map("env"),
                         .directory = fields.text("cwd").value_or("")};
  for (auto& argument : fields.list("args").value_or(std::vector<std::string>{}))
    process.arguments.emplace_back(std::move(argument));
  return process;
}

/// The other spellings are those of Claude Code and Gemini CLI, Cursor, and Codex.
oauth_settings read_oauth(entry_fields& fields) {
  fields.unfold("oauth");
  fields.unfold("auth");
  const auto text = [&](std::initializer_list<std::string_view> keys) {
    // They are pasted from a provider's pages, often with a space.
    return boost::trim_copy(fields.text(fields.spelling(keys)).value_or(""));
  };
  oauth_settings oauth{.client_id = text({"oauth.client_id", "oauth.clientId", "auth.CLIENT_ID"}),
                       .scopes = fields.words(fields.spelling(
                           {"oauth.scopes", "oauth.scope", "auth.scopes", "scopes"})),
                       .issuer = text({"oauth.issuer"}),
                       .registers = fields.flag("oauth.register").value_or(false)};
  if (auto password = text({"oauth.client_secret", "oauth.clientSecret", "auth.CLIENT_SECRET"});
      !password.empty())
    oauth.client_secret = secret{std::move(password)};
  const auto grant = text({"oauth.grant", "oauth.grant_type", "oauth.grantType"});
  oauth.is_machine = grant == "client_credentials";
  if (!oauth.is_machine && !grant.empty() && grant != "authorization_code")
    fields.complain(R"("oauth.grant" must be "authorization_code" or "client_credentials")");
  return oauth;
}

launch read_launch(entry_fields& fields) {
  const auto url_key = fields.spelling({"httpUrl", "serverUrl", "url"});
  const auto type = boost::to_lower_copy(fields.text("type").value_or(""));
  const bool has_command = fields.has("command");
  const bool has_url = fields.has(url_key);
  if (!type.empty() && !process_types.contains(type) && !remote_types.contains(type))
    fields.complain(R"("type" must be "stdio", "http" or "sse")");
  if (!has_command && !has_url)
    fields.complain(R"(it has neither "command" nor "url")");
  if (has_command && has_url && type.empty())
    fields.complain(R"(it has both "command" and "url"; remove one)");
  if (!has_url || (has_command && process_types.contains(type)))
    return read_process(fields);
  return remote_launch{.url = secret{fields.text(url_key).value_or("")},
                       .headers = fields.map(fields.spelling({"headers", "http_headers"})),
                       .ca_file = fields.text("ca_file").value_or(""),
                       .public_only = fields.flag("public_only").value_or(false),
                       .oauth = read_oauth(fields)};
}

void read_tool_lists(server_settings& settings, entry_fields& fields) {
  for (const auto* key : {"disabled_tools", "disabledTools", "excludeTools"})
    if (const auto tools = fields.list(key))
      add_tools(settings.disabled_tools, *tools);
  if (auto tools =
          fields.list(fields.spelling({"enabled_tools", "enabledTools", "includeTools"}))) {
    // Gemini CLI lets a signature follow the name.
    if (fields.has("includeTools"))
      for (auto& tool : *tools)
        tool.resize(std::min(tool.find('('), tool.size()));
    add_tools(settings.enabled_tools.emplace(), *tools);
  }
}

server_settings read_settings(entry_fields& fields) {
  server_settings settings{.prefix = fields.text("prefix"),
                           .roots = fields.flag("roots").value_or(false),
                           .unconfined = fields.flag("unconfined").value_or(false),
                           .pin = fields.flag("pin").value_or(false),
                           .description = fields.text("description").value_or("")};
  if (const auto isolation = fields.text("isolation"))
    if (!boost::describe::enum_from_string(isolation->c_str(), settings.isolation))
      fields.complain(R"("isolation" must be "workspace", "principal", "shared" or "session")");
  const auto timeout_key = fields.spelling({"timeout_s", "tool_timeout_sec"});
  settings.timeout = fields.duration(timeout_key, seconds{1}).value_or(settings.timeout);
  const auto start_key =
      fields.spelling({"start_timeout_s", "startup_timeout_sec", "startup_timeout_ms"});
  const auto start_unit = start_key.ends_with("_ms") ? milliseconds{1} : seconds{1};
  settings.start_timeout = fields.duration(start_key, start_unit).value_or(settings.start_timeout);
  settings.max_timeout = fields.duration("max_timeout_s", seconds{1});
  settings.idle_stop = fields.duration("idle_stop_s", seconds{1});
  settings.max_concurrency =
      fields.count("max_concurrency", limits::open_requests).value_or(settings.max_concurrency);
  read_tool_lists(settings, fields);
  settings.binds = read_binds(fields, "binds");
  settings.node = fields.text("node").value_or("");
  if (!settings.node.empty() && !is_plain_name(settings.node))
    fields.complain(R"("node" must be the --node-name of one of the cluster's nodes)");
  return settings;
}

} // namespace

server_entry read_form(std::string name, entry_fields& fields) {
  server_entry entry{
      .name = std::move(name), .how = read_launch(fields), .settings = read_settings(fields)};
  if (!fields.flag("literal").value_or(false) && mentions(entry.how, redacted))
    fields.complain("it holds \"<redacted>\" in place of a value; export it again with "
                    "`fleetgate export --secrets`");
  return entry;
}

void refuse_unread_keys(entry_fields& fields) {
  for (const auto& key : fields.unread_keys())
    fields.complain(fmt::format("\"{}\" is not a key of this kind of server", key));
}

outcome<server_entry> checked(server_entry entry, const entry_fields& fields) {
  if (auto problem = fields.problem() ? fields.problem() : check_entry(entry))
    return std::move(*problem);
  return entry;
}

void add_tools(std::vector<std::string>& tools, const std::vector<std::string>& more) {
  tools.insert(tools.end(), more.begin(), more.end());
  std::ranges::sort(tools);
  tools.erase(std::ranges::unique(tools).begin(), tools.end());
}

bool mentions(const launch& how, std::string_view part) {
  const auto holds = [&](const std::string& text) { return text.find(part) != std::string::npos; };
  const auto any_holds = [&](const auto& values) {
    return std::ranges::any_of(values, holds, &secret::reveal);
  };
  if (const auto* process = std::get_if<process_launch>(&how))
    return holds(process->command) || holds(process->directory) || any_holds(process->arguments) ||
           any_holds(std::views::values(process->environment));
  const auto& remote = std::get<remote_launch>(how);
  return holds(remote.url.reveal()) || any_holds(std::views::values(remote.headers)) ||
         holds(remote.oauth.client_id) ||
         holds(remote.oauth.client_secret.value_or(secret{}).reveal());
}

} // namespace fleetgate::config
