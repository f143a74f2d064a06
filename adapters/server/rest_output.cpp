#include "adapters/server/rest_output.hpp"

#include "adapters/config/inventory_form.hpp"
#include "adapters/config/profile_form.hpp"
#include "adapters/config/widget_form.hpp"
#include "messages/access.hpp"
#include "messages/text.hpp"

#include <boost/json.hpp>
#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>

namespace fleetgate::rest {
namespace {

namespace json = boost::json;

json::object describe(const actor_status& status, time_point taken) {
  json::object described{
      {"id", fmt::format("{}-{}", status.kind, status.id)},
      {"kind", status.kind},
      {"parent", nullptr},
      {"label", printable(status.label)},
      {"state", status.state},
      {"mailbox", status.mailbox},
      {"messages", status.messages},
      {"open_calls", status.open_calls},
      {"restarts", status.restarts},
      {"last_error", fleetgate::describe(status.last_error)},
      {"pid", status.process != 0 ? json::value(status.process) : json::value()}};
  if (status.parent != 0)
    described["parent"] =
        fmt::format("{}-{}", status.kind == "group" ? "graph" : "supervisor", status.parent);
  auto& events = described["events"].emplace_array();
  for (const auto& [time, text] : status.events)
    events.push_back(json::object{{"age_ms", (taken - time) / milliseconds{1}}, {"event", text}});
  return described;
}

json::object& object_at(json::object& parent, std::string_view name) {
  return parent.emplace(name, json::object{}).first->value().get_object();
}

} // namespace

json::object describe(const refresh_report& refreshed) {
  auto described = describe(refreshed.fleet);
  described["changed"] = refreshed.changed;
  return described;
}

json::object describe(const import_report& imported) {
  auto described = describe(imported.stamp);
  for (const auto& [key, outcomes] : {std::pair{"servers", &imported.outcomes},
                                      {"profiles", &imported.profiles},
                                      {"declared", &imported.declared}}) {
    auto& listed = described[key].emplace_array();
    for (const auto& [id, action, problem] : *outcomes)
      listed.push_back(json::object{
          {"id", id}, {"action", json::value_from(action)}, {"error", describe(problem)}});
  }
  return described;
}

json::object describe(const approval_report& approved) {
  return {{"server", approved.server}, {"approved", json::value_from(approved.tools)}};
}

json::object describe(const login_report& report) {
  if (!report.url.empty())
    return {{"url", report.url}};
  json::array logins;
  for (const auto& login : report.logins)
    logins.push_back(json::object{{"server", login.server},
                                  {"principal", login.principal},
                                  {"issuer", login.issuer},
                                  {"scopes", json::value_from(login.scopes)},
                                  {"secrets", json::value_from(login.secrets)}});
  return {{"logins", std::move(logins)}, {"error", describe(report.problem)}};
}

json::object describe(const token_record& token) {
  json::object described{{"name", token.name}, {"profile", token.profile}, {"expires", nullptr}};
  if (token.expires != 0)
    described["expires"] = fmt::format("{:%FT%TZ}", fmt::gmtime(token.expires));
  return described;
}

std::string describe(const audit_report& page) {
  return fmt::format(R"({{"records":[{}],"next":{},"lost":{}}})", fmt::join(page.records, ","),
                     page.next, page.lost);
}

json::object describe(const log_report& log) {
  return {{"lines", json::value_from(log.lines)}, {"next", log.next}, {"skipped", log.skipped}};
}

json::object describe(const actor_report& census) {
  json::array actors;
  for (const auto& status : census.actors)
    actors.push_back(describe(status, census.taken));
  return {{"actors", std::move(actors)}};
}

json::object describe_with_tools(const fleet_report& fleet, control_role role) {
  static const listing unread;
  auto described = describe(fleet);
  for (auto* server = described.at("servers").as_array().begin();
       const auto& status : fleet.servers) {
    json::array served;
    json::array held;
    for (const auto& tool : (status.listed ? *status.listed : unread).components[family::tools]) {
      if (tool.lifecycle == component_lifecycle::served)
        served.push_back(json::object{{"name", tool.public_name}, {"tool", tool.key}});
      else if (tool.lifecycle == component_lifecycle::held)
        held.push_back(json::object{
            {"name", tool.public_name}, {"tool", tool.key}, {"definition", tool.content.view()}});
    }
    auto& members = (server++)->get_object();
    members["tool_names"] = std::move(served);
    if (role == control_role::administers)
      members["held"] = std::move(held);
  }
  return described;
}

json::object describe_tokens(const snapshot& catalog) {
  json::array tokens;
  for (const auto& [name, token] : catalog.tokens)
    tokens.push_back(describe(token));
  return {{"tokens", std::move(tokens)}};
}

json::object describe_profiles(const snapshot& catalog) {
  auto all = catalog.profiles;
  const std::string built_in{default_profile};
  all.emplace(built_in, find_profile(catalog.profiles, built_in));
  json::array profiles;
  for (const auto& [name, rules] : all) {
    auto& described = profiles.emplace_back(write_profile(*rules)).get_object();
    described["name"] = name;
    described["source"] = rules->source;
    described["idle_deny_rules"] = json::value_from(idle_deny_rules(*rules, catalog));
  }
  return {{"profiles", std::move(profiles)}};
}

json::object export_fleet(const snapshot& catalog, secrets shown) {
  json::object fleet{{"mcpServers", json::object{}}};
  for (const auto& [id, server] : catalog.servers) {
    const auto& entry = server->entry;
    // It is its own to declare, and would otherwise outlive its lease.
    if (entry.settings.lease)
      continue;
    auto& place =
        entry.workspace.empty() ? fleet : object_at(object_at(fleet, "projects"), entry.workspace);
    object_at(place, "mcpServers")[entry.name] = write_entry(entry, shown);
  }
  for (const auto& [name, rules] : catalog.profiles)
    object_at(fleet, "profiles")[name] = write_profile(*rules);
  for (const auto& [name, card] : catalog.widgets)
    object_at(fleet, "widgets")[name] = write_widget(card);
  for (const auto& [file, declared] : catalog.inventories)
    write_inventory(fleet, *declared, shown);
  return fleet;
}

} // namespace fleetgate::rest
