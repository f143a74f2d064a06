#include "actors/supervisor/widgets.hpp"

#include "actors/rules/isolation.hpp"
#include "actors/supervisor/control_rules.hpp"
#include "messages/text.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace fleetgate::widgets {
namespace {

/// Before 2.3, langfuse-agent has one tool for many actions.
widget langfuse_widget(bool has_one_tool) {
  return {.name = "langfuse",
          .title = "Latest Langfuse traces",
          .tool = has_one_tool ? "langfuse_observability" : "langfuse_trace_list",
          .arguments = fmt::format(R"({{{}"page":1,"limit":5,"fields":"core"}})",
                                   has_one_tool ? R"("action":"trace_list",)" : ""),
          .fields = {"meta.totalItems", "data.0.name", "data.0.timestamp", "data.1.name",
                     "data.1.timestamp"}};
}

failure unknown_widget(const std::string& name) {
  return {failure_code::not_found,
          fmt::format("no widget is called {}", shell_word(printable(name, 100)))};
}

/// As with a server, only where it was declared can it be changed.
std::optional<failure> rival_of(const snapshot& draft, const std::string& name,
                                const std::string& source) {
  const auto held = draft.widgets.find(name);
  if (held == draft.widgets.end() || held->second.source == source)
    return std::nullopt;
  return failure{failure_code::name_taken,
                 fmt::format("{} declares it; change it there",
                             held->second.source.empty() ? "the dashboard" : held->second.source)};
}

widget_status resolve(const widget& declared, const snapshot& seen,
                      const std::vector<registration_ptr>& servers, const std::string& principal) {
  widget_status status{declared};
  std::vector<std::string> owners;
  for (const auto& server : servers) {
    const auto listed = seen.listing_for({server->id, principal});
    if (!listed || (!declared.server.empty() && declared.server != server->entry.name))
      continue;
    for (const auto& tool : listed->components[family::tools]) {
      if (tool.lifecycle == component_lifecycle::served &&
          (tool.key == declared.tool || tool.public_name == declared.tool)) {
        owners.push_back(server->entry.name);
        status = {declared, tool.public_name, tool.content};
      }
    }
  }
  const auto tool = printable(declared.tool, 200);
  if (owners.empty())
    status.problem = {
        failure_code::not_found,
        fmt::format("{} no tool called {}",
                    declared.server.empty() ? "There is" : printable(declared.server) + " serves",
                    tool)};
  else if (owners.size() > 1)
    status.problem = {failure_code::invalid_input,
                      fmt::format(R"({} is ambiguous; name one of {} as "server")", tool,
                                  fmt::join(owners, ", "))};
  else if (!declared.is_allowed && !declares_read_only(status.definition.view()))
    status.problem = {failure_code::authorization_denied,
                      tool + " does not declare itself read-only; an admin can allow this call"};
  if (owners.size() == 1)
    status.declared.server = owners.front();
  return status;
}

} // namespace

void import(snapshot& draft, const import_servers& order, std::vector<import_outcome>& outcomes) {
  std::erase_if(draft.widgets, [&](const auto& held) {
    const bool goes = order.prune && !order.source.empty() && held.second.source == order.source &&
                      std::ranges::count(order.widgets, held.first, &widget::name) == 0;
    if (goes)
      outcomes.push_back({"widget " + held.first, import_action::removed});
    return goes;
  });
  for (auto wanted : order.widgets) {
    wanted.source = order.source;
    auto& outcome =
        outcomes.emplace_back(import_outcome{"widget " + wanted.name, import_action::refused,
                                             rival_of(draft, wanted.name, order.source)});
    if (outcome.problem)
      continue;
    const auto [held, is_new] = draft.widgets.try_emplace(wanted.name);
    const auto action = is_new ? import_action::added : import_action::updated;
    outcome.action =
        std::exchange(held->second, wanted) == wanted ? import_action::unchanged : action;
  }
}

control_report change(snapshot& draft, const change_widget& order) {
  if (auto problem = rival_of(draft, order.name, {}))
    return *problem;
  if (order.wanted)
    draft.widgets[order.name] = *order.wanted;
  else if (draft.widgets.erase(order.name) == 0)
    return unknown_widget(order.name);
  return catalog_report{};
}

control_report report(const report_widgets& order, const snapshot_ptr& catalog,
                      const access& rights, const std::string& principal) {
  const bool is_admin = rights.role() == control_role::administers;
  const auto seen = control_rules::visible_part(catalog, rights, principal);
  const auto servers = servers_offered(*seen, {.directory = order.directory});
  auto all = catalog->widgets;
  const auto shipped = langfuse_widget(
      resolve(langfuse_widget(false), *seen, servers, principal).public_name.empty());
  all.emplace(shipped.name, shipped);
  widget_report listed;
  for (const auto& [name, declared] : all) {
    if (!order.name.empty() && name != order.name)
      continue;
    auto status = resolve(declared, *seen, servers, principal);
    // Only an admin can mend one whose tool is missing, or should know of one whose tool is hidden.
    if (status.public_name.empty() && (!is_admin || !catalog->widgets.contains(name)))
      continue;
    if (!is_admin)
      status.declared.source.clear();
    listed.widgets.push_back(std::move(status));
  }
  if (!order.name.empty() && listed.widgets.empty())
    return unknown_widget(order.name);
  return listed;
}

} // namespace fleetgate::widgets
