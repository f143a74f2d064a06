#include "adapters/config/client_config.hpp"

#include "adapters/config/client_entry.hpp"
#include "adapters/config/document.hpp"
#include "adapters/config/entry_form.hpp"
#include "adapters/config/file_layout.hpp"
#include "adapters/config/files.hpp"
#include "adapters/config/inventory_form.hpp"
#include "adapters/config/launch_paths.hpp"
#include "adapters/config/profile_form.hpp"
#include "adapters/config/runners.hpp"
#include "adapters/config/variables.hpp"
#include "adapters/config/widget_form.hpp"
#include "messages/text.hpp"

#include <boost/system/result.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <utility>

namespace fleetgate {
namespace config {
namespace {

/// Keys that concern only a client's own interface, and so need no notice.
constexpr word_list client_only_keys{
    "alwaysAllow autoApprove autoStart comment dev gallery name required settings source transport "
    "transportType trust version"};
/// Keys that are spelt right, but that Fleetgate does not act on, or not in every entry.
constexpr word_list inactive_keys{
    "ca_file auth oauth scopes headersHelper sandbox sandboxEnabled tools oauth.enabled "
    "oauth.callbackPort oauth.redirectUri oauth.authorizationUrl oauth.tokenUrl "
    "oauth.authServerMetadataUrl oauth.audiences "
    "command args cwd env envFile env_vars url headers tool_timeout_sec startup_timeout_sec"};

struct skip {
  skip_reason reason = skip_reason::invalid;
  std::string cause;
};

bool leads_to(const key_path& outer, const key_path& inner) {
  return std::ranges::mismatch(outer, inner).in1 == outer.end();
}

std::optional<std::string> notice_for_unread(const std::string& key) {
  if (client_only_keys.contains(key) || key.find_first_of("_$/#") == 0)
    return std::nullopt;
  if (key == "timeout")
    return R"("timeout" is ignored, as clients differ on its unit; "timeout_s" takes seconds)";
  if (inactive_keys.contains(key))
    return fmt::format("\"{}\" is ignored: this version does not act on it here", key);
  return fmt::format("\"{}\" is ignored: it is not a known key; check its spelling", key);
}

/// Why the group's servers cannot be told, if so.
std::optional<std::string> check_group(const document& file, const server_group& group) {
  for (const auto& repeated : file.repeated)
    if (leads_to(repeated, group.path))
      return fmt::format("\"{}\" appears twice; merge the two", printable(repeated.back()));
  if (!member(file.root, group.path).is_object())
    return fmt::format("\"{}\" must be an object with a key for each server", group.path.back());
  return std::nullopt;
}

/// Why the entry at `path` is not worth reading, if so.
std::optional<std::string> check_shape(const document& file, const key_path& path) {
  for (const auto& repeated : file.repeated)
    if (leads_to(path, repeated))
      return repeated == path
                 ? "the file has two servers of this name; rename or remove one"
                 : fmt::format("\"{}\" appears twice in it; keep one", printable(repeated.back()));
  if (!member(file.root, path).is_object())
    return R"(it must be an object with "command" or "url")";
  return std::nullopt;
}

bool is_zed_extension(const entry_fields& fields, const entry_origin& origin) {
  return origin.client.client == "zed" && !fields.has("command") && !fields.has("url");
}

boost::system::result<server_entry, skip>
read_server(const document& file, const server_group& group, const std::string& name,
            const entry_origin& origin, std::vector<std::string>& notices) {
  auto path = group.path;
  path.push_back(name);
  if (auto cause = check_shape(file, path))
    return skip{.cause = std::move(*cause)};
  entry_fields fields{flatten(object_at(file.root, path))};
  if (fields.flag("disabled") == true || fields.flag("enabled") == false ||
      is_listed_off(file.root, group, name))
    return skip{.reason = skip_reason::disabled, .cause = "the file turns it off"};
  if (is_zed_extension(fields, origin))
    return skip{.cause =
                    R"(a Zed extension starts it; give it a "command" or a "url" to import it)"};
  auto entry = import_entry(name, fields, origin, notices);
  // This comes before any fault: the token in Fleetgate's own entry need not be at hand.
  if (is_fleetgate(entry.how))
    return skip{.reason = skip_reason::fleetgate_itself, .cause = "it is Fleetgate itself"};
  add_tools(entry.settings.disabled_tools, tools_listed_off(file.root, name));
  for (const auto& key : fields.unread_keys())
    if (auto notice = notice_for_unread(key))
      notices.push_back(std::move(*notice));
  auto result = checked(std::move(entry), fields);
  if (!result)
    return skip{.cause = result.error().message};
  return std::move(*result);
}

/// Two groups can hold one name, such as two projects under `--global`.
std::optional<skip> admit(std::vector<server_entry>& entries, server_entry entry) {
  const auto earlier = std::ranges::find_if(entries, [&](const server_entry& other) {
    return other.name == entry.name && other.workspace == entry.workspace;
  });
  if (earlier == entries.end())
    entries.push_back(std::move(entry));
  else if (earlier->how != entry.how || earlier->settings != entry.settings)
    return skip{.cause = "an earlier, different server in the file has this name; rename one"};
  return std::nullopt;
}

void read_group(client_config& result, const document& file, const server_group& group,
                entry_origin origin) {
  if (!group.project.empty())
    origin.project = real_path(origin.surroundings.directory / group.project);
  for (const auto& server : object_at(file.root, group.path)) {
    const auto shown_name = printable(server.key(), limits::server_name_bytes);
    std::vector<std::string> notices;
    auto entry = read_server(file, group, server.key(), origin, notices);
    const auto skipped = entry ? admit(result.entries, std::move(*entry)) : entry.error();
    if (skipped)
      result.skipped.push_back({.name = shown_name,
                                .workspace = origin.workspace(),
                                .reason = skipped->reason,
                                .cause = skipped->cause});
    if (!skipped || skipped->reason == skip_reason::invalid)
      for (const auto& notice : notices)
        result.notices.push_back(fmt::format("{}: {}", shown_name, notice));
  }
}

std::optional<failure> repetition_in(const document& file, std::string_view key) {
  for (const auto& repeated : file.repeated)
    if (repeated.front() == key)
      return failure{.message = fmt::format(R"("{}" appears twice in "{}"; merge the two)",
                                            printable(repeated.back()), key)};
  return std::nullopt;
}

outcome<std::vector<profile>> profiles_in(const document& file) {
  // Codex has "profiles" of its own, which are no business of ours.
  if (!member(file.root, {"mcp_servers"}).is_null())
    return std::vector<profile>{};
  if (auto problem = repetition_in(file, "profiles"))
    return *problem;
  return read_profiles(member(file.root, {"profiles"}));
}

outcome<inventory_ptr> inventory_in(const document& file, const entry_origin& origin) {
  for (const auto* key : {"services", "devices"})
    if (auto problem = repetition_in(file, key))
      return *problem;
  const auto expand = [&](const std::string& text) { return expand_variables(text, origin); };
  const auto find = [&](const std::string& text) -> outcome<std::string> {
    const auto path = expand(text);
    return path ? locate(*path, origin).string() : path;
  };
  return read_inventory(file.root, {expand, find});
}

outcome<std::vector<widget>> widgets_in(const document& file) {
  if (auto problem = repetition_in(file, "widgets"))
    return *problem;
  return read_widgets(member(file.root, {"widgets"}));
}

/// `path` tells the client and the project.
outcome<client_config> read_declarations(const document& file, const std::filesystem::path& path,
                                         const import_surroundings& surroundings) {
  const auto groups = find_server_groups(file.root);
  const entry_origin origin{.surroundings = surroundings,
                            .client = detect_dialect(path, file.root),
                            .folder = path.parent_path(),
                            .project = project_of(path, surroundings),
                            .input_defaults = input_defaults(file.root)};
  auto profiles = profiles_in(file);
  if (!profiles)
    return profiles.error();
  const auto has = [&](const char* key) { return member(file.root, {key}).is_object(); };
  if (groups.empty() &&
      std::ranges::none_of(std::array{"profiles", "services", "devices", "widgets"}, has))
    return failure{.message = R"(no servers found; expected the key "mcpServers", "servers", )"
                              R"("context_servers" or "mcp_servers" at the top of the file)"};
  const auto declared = inventory_in(file, origin);
  auto widgets = declared ? widgets_in(file) : declared.error();
  if (!widgets)
    return widgets.error();
  client_config result{.source = real_path(path),
                       .notices = file_notices(file.root),
                       .profiles = std::move(*profiles),
                       .declared = *declared,
                       .widgets = std::move(*widgets)};
  for (const auto& group : groups) {
    if (auto cause = check_group(file, group))
      return failure{.message = std::move(*cause)};
    read_group(result, file, group, origin);
  }
  std::ranges::move(inventory_notices(file.root, result.declared, result.entries),
                    std::back_inserter(result.notices));
  return result;
}

outcome<client_config> read_config(const outcome<document>& file, const std::filesystem::path& path,
                                   const import_surroundings& surroundings) {
  if (!file)
    return file.error();
  auto read = read_declarations(*file, path, surroundings);
  if (!read)
    return failure{failure_code::invalid_input,
                   fmt::format("{}: {}", path.string(), read.error().message)};
  return read;
}

} // namespace
} // namespace config

outcome<client_config> read_client_config(const std::filesystem::path& file,
                                          const import_surroundings& surroundings) {
  // The path as it was given tells the client and the project; where its links lead does not.
  const auto path = config::normal_path(surroundings.directory / file);
  return config::read_config(config::read_document(path), path, surroundings);
}

outcome<client_config> read_uploaded_config(const std::string& name, std::string text,
                                            const import_surroundings& surroundings) {
  auto everywhere = surroundings;
  // Its name says nothing of where its project is.
  everywhere.global = true;
  auto read = config::read_config(config::parse_document(config::as_text(std::move(text)), name),
                                  name, everywhere);
  if (read)
    read->source = "the upload " + name;
  return read;
}

import_servers order_for(const client_config& file, bool prune) {
  import_servers order{file.source,   file.entries, prune,         {},
                       file.profiles, false,        file.declared, file.widgets};
  for (const auto& skipped : file.skipped)
    if (skipped.reason == skip_reason::invalid)
      order.unreadable.push_back(server_id(skipped.name, skipped.workspace));
  return order;
}

outcome<server_entry> read_typed_entry(std::string name, const boost::json::object& entry,
                                       const import_surroundings& surroundings) {
  config::entry_fields fields{entry};
  std::vector<std::string> notices;
  auto read =
      config::import_entry(std::move(name), fields, {.surroundings = surroundings}, notices);
  config::refuse_unread_keys(fields);
  return config::checked(std::move(read), fields);
}

} // namespace fleetgate
