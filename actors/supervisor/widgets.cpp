#include "actors/supervisor/widgets.hpp"

#include "actors/rules/isolation.hpp"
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

std::optional<failure> problem_of(const widget_status& status,
                                  const std::vector<std::string>& owners) {
  const auto& declared = status.declared;
  const auto tool = printable(declared.tool, 200);
  if (owners.size() > 1)
    return failure{failure_code::invalid_input,
                   fmt::format(R"({} is ambiguous; name one of {} as "server")", tool,
                               fmt::join(owners, ", "))};
  if (status.public_name.empty())
    return failure{
        failure_code::not_found,
        fmt::format("{} no tool called {}",
                    declared.server.empty() ? "There is" : printable(declared.server) + " serves",
                    tool)};
  if (!declared.is_allowed && !declares_read_only(status.definition.view()))
    return failure{failure_code::authorization_denied,
                   tool + " does not declare itself read-only; an admin can allow this call"};
  return std::nullopt;
}

/// Finds tools in the whole catalog, so that a widget means one call whoever looks at it.
struct tool_finder {
  const snapshot& catalog;
  const access& rights;
  const std::string& principal;
  std::vector<registration_ptr> servers;

  /// With no public name if there is no one tool that the caller may use.
  [[nodiscard]] widget_status resolve(const widget& declared) const {
    widget_status status{declared};
    std::vector<std::string> owners;
    for (const auto& server : servers) {
      const auto listed = catalog.listing_for({server->id, principal});
      if (!listed || (!declared.server.empty() && declared.server != server->entry.name))
        continue;
      for (const auto& tool : listed->components[family::tools]) {
        if (tool.lifecycle != component_lifecycle::served ||
            (tool.key != declared.tool && tool.public_name != declared.tool))
          continue;
        owners.push_back(server->entry.name);
        if (rights.allows(*server, family::tools, tool))
          status = {declared, tool.public_name, tool.content};
      }
    }
    status.problem = problem_of(status, owners);
    if (owners.size() == 1)
      status.declared.server = owners.front();
    else
      status.public_name.clear();
    return status;
  }
};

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
    // A file that was exported holds what was added by hand.
    if (const auto held = draft.widgets.find(wanted.name); held != draft.widgets.end()) {
      auto same = wanted;
      same.source = held->second.source;
      if (same == held->second) {
        outcomes.push_back({"widget " + wanted.name, import_action::unchanged});
        continue;
      }
    }
    auto& outcome =
        outcomes.emplace_back(import_outcome{"widget " + wanted.name, import_action::refused,
                                             rival_of(draft, wanted.name, order.source)});
    if (!outcome.problem)
      outcome.action = draft.widgets.insert_or_assign(wanted.name, wanted).second
                           ? import_action::added
                           : import_action::updated;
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
  const tool_finder finder{*catalog, rights, principal,
                           servers_offered(*catalog, {.directory = order.directory})};
  const auto has_tool = [](const widget_status& status) {
    return !status.problem || status.problem->code != failure_code::not_found;
  };
  auto all = catalog->widgets;
  const auto shipped = langfuse_widget(!has_tool(finder.resolve(langfuse_widget(false))));
  all.emplace(shipped.name, shipped);
  widget_report listed;
  for (const auto& [name, declared] : all) {
    if (!order.name.empty() && name != order.name)
      continue;
    auto status = finder.resolve(declared);
    status.is_shipped = !catalog->widgets.contains(name);
    // Only an admin can mend one whose tool is missing, or should know of one whose tool is hidden.
    if (is_admin ? status.is_shipped && !has_tool(status) : status.public_name.empty())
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
