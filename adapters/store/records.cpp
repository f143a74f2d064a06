#include "adapters/store/records.hpp"

#include "adapters/config/inventory_form.hpp"
#include "messages/own_json.hpp"

#include <boost/json.hpp>
#include <fmt/format.h>

#include <stdexcept>

namespace fleetgate::records {
namespace {

namespace json = boost::json;
using names = std::vector<std::string>;
using text_map = std::map<std::string, std::string>;

template <class Value = std::string>
Value get(const json::value& object, std::string_view name) {
  return json::value_to<Value>(object.at(name));
}

std::string_view name_of(family which) {
  return boost::describe::enum_to_string(which, "");
}

json::object revealed(const secret_map& secrets) {
  json::object texts;
  for (const auto& [name, value] : secrets)
    texts[name] = value.reveal();
  return texts;
}

secret_map hidden(const json::value& object, std::string_view name) {
  secret_map secrets;
  for (auto& [variable, value] : get<text_map>(object, name))
    secrets.emplace(variable, std::move(value));
  return secrets;
}

json::object encode_oauth(const oauth_settings& oauth) {
  json::object record{{"client_id", oauth.client_id},
                      {"scopes", json::value_from(oauth.scopes)},
                      {"issuer", oauth.issuer},
                      {"client_credentials", oauth.is_machine},
                      {"register", oauth.registers}};
  if (oauth.client_secret)
    record["client_secret"] = oauth.client_secret->reveal();
  return record;
}

oauth_settings decode_oauth(const json::value& record) {
  oauth_settings oauth{.client_id = get(record, "client_id"),
                       .scopes = get<names>(record, "scopes"),
                       .issuer = get(record, "issuer"),
                       .is_machine = get<bool>(record, "client_credentials"),
                       .registers = get<bool>(record, "register")};
  if (record.as_object().contains("client_secret"))
    oauth.client_secret = secret{get(record, "client_secret")};
  return oauth;
}

secret encode_secrets(const server_entry& entry) {
  json::object secrets{{"inherited", revealed(entry.context.environment)}};
  if (const auto* const process = std::get_if<process_launch>(&entry.how)) {
    secrets["command"] = process->command;
    secrets["cwd"] = process->directory;
    secrets["env"] = revealed(process->environment);
    auto& arguments = secrets["args"].emplace_array();
    for (const auto& argument : process->arguments)
      arguments.emplace_back(argument.reveal());
  } else {
    const auto& remote = std::get<remote_launch>(entry.how);
    secrets["url"] = remote.url.reveal();
    secrets["headers"] = revealed(remote.headers);
    secrets["ca_file"] = remote.ca_file;
    secrets["public_only"] = remote.public_only;
    secrets["oauth"] = encode_oauth(remote.oauth);
  }
  return secret{json::serialize(secrets)};
}

launch decode_launch(const json::value& secrets) {
  if (secrets.as_object().contains("url"))
    return remote_launch{secret{get(secrets, "url")}, hidden(secrets, "headers"),
                         get(secrets, "ca_file"), get<bool>(secrets, "public_only"),
                         decode_oauth(secrets.at("oauth"))};
  process_launch process{get(secrets, "command"), {}, hidden(secrets, "env"), get(secrets, "cwd")};
  for (auto& argument : get<names>(secrets, "args"))
    process.arguments.emplace_back(std::move(argument));
  return process;
}

json::object encode_settings(const server_settings& settings) {
  json::object record{{"isolation", json::value_from(settings.isolation)},
                      {"timeout_ms", settings.timeout.count()},
                      {"start_timeout_ms", settings.start_timeout.count()},
                      {"max_concurrency", settings.max_concurrency},
                      {"roots", settings.roots},
                      {"unconfined", settings.unconfined},
                      {"pin", settings.pin},
                      {"description", settings.description},
                      {"disabled_tools", json::value_from(settings.disabled_tools)}};
  if (settings.prefix)
    record["prefix"] = *settings.prefix;
  if (settings.max_timeout)
    record["max_timeout_ms"] = settings.max_timeout->count();
  if (settings.lease)
    record["lease_ms"] = settings.lease->count();
  if (settings.idle_stop)
    record["idle_stop_ms"] = settings.idle_stop->count();
  if (!settings.node.empty())
    record["node"] = settings.node;
  if (!settings.binds.empty())
    record["binds"] = json::value_from(settings.binds);
  if (settings.enabled_tools)
    record["enabled_tools"] = json::value_from(*settings.enabled_tools);
  return record;
}

server_settings decode_settings(const json::value& record) {
  server_settings settings{.isolation = get<isolation_mode>(record, "isolation"),
                           .timeout = milliseconds{get<std::int64_t>(record, "timeout_ms")},
                           .start_timeout =
                               milliseconds{get<std::int64_t>(record, "start_timeout_ms")},
                           .max_concurrency = get<std::size_t>(record, "max_concurrency"),
                           .roots = get<bool>(record, "roots"),
                           .unconfined = get<bool>(record, "unconfined"),
                           .pin = get<bool>(record, "pin"),
                           .description = get(record, "description"),
                           .disabled_tools = get<names>(record, "disabled_tools")};
  if (record.as_object().contains("prefix"))
    settings.prefix = get(record, "prefix");
  if (record.as_object().contains("max_timeout_ms"))
    settings.max_timeout = milliseconds{get<std::int64_t>(record, "max_timeout_ms")};
  if (record.as_object().contains("lease_ms"))
    settings.lease = milliseconds{get<std::int64_t>(record, "lease_ms")};
  if (record.as_object().contains("idle_stop_ms"))
    settings.idle_stop = milliseconds{get<std::int64_t>(record, "idle_stop_ms")};
  if (record.as_object().contains("enabled_tools"))
    settings.enabled_tools = get<names>(record, "enabled_tools");
  if (record.as_object().contains("node"))
    settings.node = get(record, "node");
  if (record.as_object().contains("binds"))
    settings.binds = get<names>(record, "binds");
  return settings;
}

} // namespace

std::string key(std::string_view prefix, std::string_view name) {
  return fmt::format("{}{}", prefix, name);
}

std::string key(const listing_key& listed) {
  // A scope has no space, so the first one ends it.
  return fmt::format("{}{} {}", components_prefix, listed.scope, listed.server);
}

std::string encode_manifest(const snapshot& catalog) {
  json::array listings;
  for (const auto& [listed_key, listed] : catalog.listings) {
    json::object entry{{"server", listed_key.server}, {"scope", listed_key.scope}};
    for (const auto which : families)
      entry[name_of(which)] = listed->digests[which];
    listings.push_back(std::move(entry));
  }
  return json::serialize(json::object{{"catalog_generation", catalog.stamp.number},
                                      {"snapshot_digest", catalog.stamp.digest},
                                      {"listings", std::move(listings)}});
}

manifest decode_manifest(std::string_view record) {
  const auto value = parse_own_json(record);
  manifest decoded{get<std::uint64_t>(value, "catalog_generation"), get(value, "snapshot_digest")};
  for (const auto& entry : value.at("listings").as_array()) {
    auto& digests = decoded.listings[{get(entry, "server"), get(entry, "scope")}];
    for (const auto which : families)
      digests[which] = get(entry, name_of(which));
  }
  return decoded;
}

std::string encode(const registration& server, const secret_box& box) {
  const auto& entry = server.entry;
  return json::serialize(json::object{{"name", entry.name},
                                      {"workspace", entry.workspace},
                                      {"prefix", server.prefix},
                                      {"revision", server.revision},
                                      {"sources", json::value_from(server.sources)},
                                      {"arrival", server.arrival},
                                      {"imported_in", entry.context.directory},
                                      {"settings", encode_settings(entry.settings)},
                                      {"sealed", box.seal(encode_secrets(entry), server.id)}});
}

registration decode_registration(std::string_view record, const secret_box& box) {
  const auto value = parse_own_json(record);
  auto id = server_id(get(value, "name"), get(value, "workspace"));
  const auto opened = box.open(get(value, "sealed"), id);
  if (!opened)
    throw std::runtime_error{"its secrets do not decrypt"};
  const auto secrets = parse_own_json(opened->reveal());
  return {std::move(id),
          {get(value, "name"),
           get(value, "workspace"),
           decode_launch(secrets),
           decode_settings(value.at("settings")),
           {get(value, "imported_in"), hidden(secrets, "inherited")}},
          get(value, "prefix"),
          get<std::uint64_t>(value, "revision"),
          get<names>(value, "sources"),
          get<std::uint64_t>(value, "arrival")};
}

std::string encode(const listing& listed) {
  json::object record{{"server_revision", listed.server_revision},
                      {"protocol_version", to_string(listed.traits.version)},
                      {"announces_changes", listed.traits.announces_changes},
                      {"completes", listed.traits.completes},
                      {"logs", listed.traits.logs},
                      {"takes_subscriptions", listed.traits.takes_subscriptions},
                      {"instructions", listed.traits.instructions},
                      {"awaits_login", listed.traits.awaits_login}};
  for (const auto which : families) {
    json::array components;
    for (const auto& part : listed.components[which])
      components.push_back(json::object{{"key", part.key},
                                        {"public_name", part.public_name},
                                        {"lifecycle", json::value_from(part.lifecycle)},
                                        {"reason", part.reason},
                                        {"revision", part.revision},
                                        {"digest", part.digest}});
    record[name_of(which)] = json::object{{"offered", listed.traits.offers[which]},
                                          {"components", std::move(components)}};
  }
  return json::serialize(record);
}

listing decode_listing(std::string_view record) {
  const auto value = parse_own_json(record);
  listing listed{get<std::uint64_t>(value, "server_revision"),
                 {.version = parse_version(get(value, "protocol_version")).value(),
                  .announces_changes = get<bool>(value, "announces_changes"),
                  .completes = get<bool>(value, "completes"),
                  .logs = get<bool>(value, "logs"),
                  .takes_subscriptions = get<bool>(value, "takes_subscriptions"),
                  .instructions = get(value, "instructions"),
                  .awaits_login = get<bool>(value, "awaits_login")}};
  for (const auto which : families) {
    const auto& members = value.at(name_of(which));
    listed.traits.offers[which] = get<bool>(members, "offered");
    for (const auto& part : members.at("components").as_array())
      listed.components[which].push_back(
          {get(part, "key"), get(part, "public_name"), get<component_lifecycle>(part, "lifecycle"),
           get(part, "reason"), get<std::uint64_t>(part, "revision"), get(part, "digest")});
  }
  return listed;
}

std::string encode(const token_record& token) {
  return json::serialize(json::object{{"name", token.name},
                                      {"profile", token.profile},
                                      {"digest", token.digest},
                                      {"expires", token.expires}});
}

token_record decode_token(std::string_view record) {
  const auto value = parse_own_json(record);
  return {get(value, "name"), get(value, "profile"), get(value, "digest"),
          get<std::int64_t>(value, "expires")};
}

std::string encode(const profile& rules) {
  return json::serialize(json::object{{"name", rules.name},
                                      {"allow", json::value_from(rules.allow)},
                                      {"deny", json::value_from(rules.deny)},
                                      {"read_only", rules.read_only},
                                      {"role", to_string(rules.role)},
                                      {"calls_per_minute", rules.calls_per_minute},
                                      {"groups", json::value_from(rules.groups)},
                                      {"register", json::value_from(rules.registers)},
                                      {"private_addresses", rules.private_addresses},
                                      {"source", rules.source},
                                      {"tools", rules.tools ? to_string(*rules.tools) : ""},
                                      {"always_load", json::value_from(rules.always_load)}});
}

profile decode_profile(std::string_view record) {
  const auto value = parse_own_json(record);
  return {get(value, "name"),
          get<names>(value, "allow"),
          get<names>(value, "deny"),
          get<bool>(value, "read_only"),
          parse_role(get(value, "role")).value(),
          get<std::size_t>(value, "calls_per_minute"),
          get<names>(value, "groups"),
          get<names>(value, "register"),
          get<bool>(value, "private_addresses"),
          get(value, "source"),
          parse_tool_mode(get(value, "tools")),
          get<names>(value, "always_load")};
}

std::string encode(const std::set<std::string>& approved) {
  return json::serialize(json::value_from(approved));
}

std::set<std::string> decode_approved(std::string_view record) {
  return json::value_to<std::set<std::string>>(parse_own_json(record));
}

std::string encode(const widget& card) {
  return json::serialize(json::object{{"name", card.name},
                                      {"title", card.title},
                                      {"server", card.server},
                                      {"tool", card.tool},
                                      {"arguments", card.arguments},
                                      {"fields", json::value_from(card.fields)},
                                      {"interval_ms", card.interval.count()},
                                      {"allow", card.is_allowed},
                                      {"source", card.source}});
}

widget decode_widget(std::string_view record) {
  const auto value = parse_own_json(record);
  return {get(value, "name"),
          get(value, "title"),
          get(value, "server"),
          get(value, "tool"),
          get(value, "arguments"),
          get<names>(value, "fields"),
          milliseconds{get<std::int64_t>(value, "interval_ms")},
          get<bool>(value, "allow"),
          get(value, "source")};
}

std::string encode(const inventory& declared, const secret_box& box) {
  json::object file;
  write_inventory(file, declared, secrets::revealed);
  return box.seal(secret{json::serialize(file)}, inventory_prefix);
}

inventory_ptr decode_inventory(std::string_view record, const secret_box& box) {
  const auto declared =
      read_inventory(parse_own_json(box.open(record, inventory_prefix).value().reveal()));
  if (!declared || !*declared)
    throw std::runtime_error{"it is no inventory"};
  return *declared;
}

} // namespace fleetgate::records
