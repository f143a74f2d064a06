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

} // namespace
} // namespace config

outcome<client_config> read_client_config(const std::filesystem::path& file,
                                          const import_surroundings& surroundings) {
  // The path as it was given tells the client and the project; where its links lead does not.
  const auto path = config::normal_path(surroundings.directory / file);
  const auto invalid = [&](std::string_view cause) {
    return failure{failure_code::invalid_input, fmt::format("{}: {}", path.string(), cause)};
  };
  const auto document = config::read_document(path);
  if (!document)
    return document.error();
  const auto groups = config::find_server_groups(document->root);
  auto profiles = config::profiles_in(*document);
  if (!profiles)
    return invalid(profiles.error().message);
  const auto has = [&](const char* key) {
    return config::member(document->root, {key}).is_object();
  };
  if (groups.empty() && !has("profiles") && !has("services") && !has("devices"))
    return invalid(R"(no servers found; expected the key "mcpServers", "servers", )"
                   R"("context_servers" or "mcp_servers" at the top of the file)");
  const config::entry_origin origin{.surroundings = surroundings,
                                    .client = config::detect_dialect(path, document->root),
                                    .folder = path.parent_path(),
                                    .project = config::project_of(path, surroundings),
                                    .input_defaults = config::input_defaults(document->root)};
  const auto declared = config::inventory_in(*document, origin);
  if (!declared)
    return invalid(declared.error().message);
  client_config result{.source = config::real_path(path),
                       .notices = config::file_notices(document->root),
                       .profiles = std::move(*profiles),
                       .declared = *declared};
  for (const auto& group : groups) {
    if (const auto cause = config::check_group(*document, group))
      return invalid(*cause);
    config::read_group(result, *document, group, origin);
  }
  return result;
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
