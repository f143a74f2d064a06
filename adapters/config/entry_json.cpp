#include "adapters/config/entry_json.hpp"

#include "adapters/config/entry_form.hpp"

#include <boost/json/value.hpp>
#include <boost/json/value_from.hpp>
#include <boost/url/parse.hpp>
#include <boost/url/url_view.hpp>
#include <fmt/format.h>

#include <chrono>
#include <utility>

namespace fleetgate {
namespace {

namespace json = boost::json;
using config::redacted;

std::string_view show(const secret& value, secrets shown) {
  return shown == secrets::revealed ? value.reveal() : redacted;
}

void write_map(json::object& out, std::string_view key, const secret_map& values, secrets shown) {
  json::object members;
  for (const auto& [name, value] : values)
    members[name] = show(value, shown);
  if (!members.empty())
    out[key] = std::move(members);
}

std::string hidden_command(const process_launch& process) {
  auto launcher = public_target(process);
  if (process.command == launcher)
    return launcher;
  return process.command.ends_with('/' + launcher) ? fmt::format("{}/{}", redacted, launcher)
                                                   : fmt::format("{} {}", launcher, redacted);
}

std::string hidden_url(const remote_launch& remote) {
  const auto url = boost::urls::parse_uri(remote.url.reveal());
  if (!url)
    return std::string{redacted};
  auto origin = fmt::format("{}://{}", std::string_view{url->scheme()}, public_target(remote));
  return origin == remote.url.reveal() ? origin : fmt::format("{}/{}", origin, redacted);
}

void write_launch(json::object& out, const process_launch& process, secrets shown) {
  out["command"] = shown == secrets::revealed ? process.command : hidden_command(process);
  json::array arguments;
  for (const auto& argument : process.arguments)
    arguments.emplace_back(show(argument, shown));
  if (!arguments.empty())
    out["args"] = std::move(arguments);
  write_map(out, "env", process.environment, shown);
  if (!process.directory.empty())
    out["cwd"] = process.directory;
}

json::object write_oauth(const oauth_settings& oauth, secrets shown) {
  json::object out;
  if (!oauth.client_id.empty())
    out["client_id"] = oauth.client_id;
  if (oauth.client_secret)
    out["client_secret"] = show(*oauth.client_secret, shown);
  if (!oauth.scopes.empty())
    out["scopes"] = json::value_from(oauth.scopes);
  if (!oauth.issuer.empty())
    out["issuer"] = oauth.issuer;
  if (oauth.is_machine)
    out["grant"] = "client_credentials";
  if (oauth.registers)
    out["register"] = true;
  return out;
}

void write_launch(json::object& out, const remote_launch& remote, secrets shown) {
  out["url"] = shown == secrets::revealed ? remote.url.reveal() : hidden_url(remote);
  write_map(out, "headers", remote.headers, shown);
  if (!remote.ca_file.empty())
    out["ca_file"] = remote.ca_file;
  if (remote.public_only)
    out["public_only"] = true;
  if (remote.oauth != oauth_settings{})
    out["oauth"] = write_oauth(remote.oauth, shown);
}

void write_settings(json::object& out, const server_settings& settings) {
  const server_settings defaults;
  if (settings.prefix)
    out["prefix"] = *settings.prefix;
  if (settings.isolation != defaults.isolation)
    out["isolation"] = boost::describe::enum_to_string(settings.isolation, "");
  if (settings.timeout != defaults.timeout)
    out["timeout_s"] = in_seconds(settings.timeout);
  if (settings.max_timeout)
    out["max_timeout_s"] = in_seconds(*settings.max_timeout);
  if (settings.idle_stop)
    out["idle_stop_s"] = in_seconds(*settings.idle_stop);
  if (settings.start_timeout != defaults.start_timeout)
    out["start_timeout_s"] = in_seconds(settings.start_timeout);
  if (settings.max_concurrency != defaults.max_concurrency)
    out["max_concurrency"] = settings.max_concurrency;
  if (settings.roots)
    out["roots"] = true;
  if (settings.unconfined)
    out["unconfined"] = true;
  if (settings.pin)
    out["pin"] = true;
  if (!settings.description.empty())
    out["description"] = settings.description;
  if (!settings.node.empty())
    out["node"] = settings.node;
  if (!settings.binds.empty())
    out["binds"] = json::value_from(settings.binds);
  if (settings.enabled_tools)
    out["enabled_tools"] = json::value_from(*settings.enabled_tools);
  if (!settings.disabled_tools.empty())
    out["disabled_tools"] = json::value_from(settings.disabled_tools);
}

} // namespace

json::value in_seconds(milliseconds length) {
  if (length % seconds{1} == milliseconds::zero())
    return length / seconds{1};
  return std::chrono::duration<double>{length}.count();
}

json::object write_entry(const server_entry& entry, secrets shown) {
  json::object out;
  std::visit([&](const auto& how) { write_launch(out, how, shown); }, entry.how);
  write_settings(out, entry.settings);
  if (shown == secrets::revealed &&
      (config::mentions(entry.how, "$") || config::mentions(entry.how, redacted)))
    out["literal"] = true;
  return out;
}

outcome<server_entry> read_entry(std::string name, const json::object& entry) {
  config::entry_fields fields{entry};
  auto read = config::read_form(std::move(name), fields);
  config::refuse_unread_keys(fields);
  return config::checked(std::move(read), fields);
}

} // namespace fleetgate
