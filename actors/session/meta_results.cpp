#include "actors/session/meta_results.hpp"

#include "messages/fleet_json.hpp"
#include "messages/text.hpp"
#include "messages/wire/compose.hpp"

#include <boost/algorithm/string/trim.hpp>
#include <boost/json.hpp>
#include <fmt/format.h>

namespace fleetgate::meta_results {
namespace {

namespace json = boost::json;

const std::string& name_of(const catalog_view& view, const std::string& server) {
  return view.servers.at(server).server->entry.name;
}

/// The definition's parts pass as the server wrote them.
std::string entry_for(const catalog_view& view, const offered_tool& tool) {
  splice out;
  {
    compose::object entry{out};
    entry.member("name") << raw::quote(tool.name);
    entry.member("server") << raw::quote(name_of(view, tool.server));
    entry.member("tool") << raw::quote(tool.key);
    const auto parts = raw::members(tool.definition.view());
    for (const auto& [key, otherwise] :
         {std::pair{"description", R"("")"}, {"inputSchema", "{}"}, {"annotations", "{}"}}) {
      const auto value = raw::find(parts, key);
      entry.member(key) << (value.empty() ? otherwise : value);
    }
    if (const auto execution = raw::find(parts, "execution");
        raw::says(raw::find(execution, "taskSupport"), "required"))
      entry.member("execution") << execution;
  }
  return out.str();
}

/// Those whose tools were found come first.
json::array unavailable_in(const tools_found& search) {
  json::array named;
  auto left = search.unavailable;
  const auto name = [&](const std::string& server) {
    if (const auto taken = left.extract(server))
      named.push_back(json::object{{"server", name_of(*search.view, taken.key())},
                                   {"state", json::value_from(taken.mapped())}});
  };
  for (const auto position : search.best)
    name(search.view->tools.at(position).server);
  while (!left.empty() && named.size() < limits::named_unavailable)
    name(left.begin()->first);
  return named;
}

json::array failures_in(const tool_selection& chosen) {
  json::array failed;
  for (const auto& [name, problem] : chosen.failed)
    failed.push_back(json::object{{"name", printable(name, 200)},
                                  {"code", to_string(problem.code)},
                                  {"message", problem.message}});
  return failed;
}

/// `own` with a member whose elements are JSON text.
std::string with_tools(const json::object& own, const auto& tools) {
  return fmt::format(R"({{"tools":[{}],{})", fmt::join(tools, ","), json::serialize(own).substr(1));
}

std::string first_line(std::string_view text) {
  const auto trimmed = boost::trim_left_copy(std::string{text.substr(0, limits::query_bytes)});
  return printable(trimmed.substr(0, trimmed.find('\n')), limits::summary_bytes);
}

/// Where a server runs, and what it last said, is for those who may ask the control API too.
json::object for_role(json::object state, const catalog_view& view) {
  if (view.rights.role() >= control_role::views)
    return state;
  for (const auto* const key : {"target", "sources", "children", "left_out"})
    state.erase(key);
  if (auto* const problem = state.at("error").if_object())
    problem->at("message") = "An operator can see the cause with: fleetgate servers";
  return state;
}

json::object summary_of(const server_status& status, const catalog_view& view) {
  return {{"name", status.server->entry.name},
          {"state", json::value_from(status.state)},
          {"tools", view.tools_of(status.server->id).size()}};
}

json::array summaries_of(std::span<const offered_tool> tools) {
  json::array summaries;
  for (const auto& tool : tools)
    if (!tool.is_for_apps_alone)
      summaries.push_back(
          json::object{{"name", tool.name},
                       {"description",
                        first_line(raw::text(raw::find(tool.definition.view(), "description")))}});
  return summaries;
}

json::object open_report(const fleet_report& fleet, const fleet_page& page) {
  auto report = describe(fleet.stamp);
  if (!page.next_cursor.empty())
    report["next_cursor"] = page.next_cursor;
  return report;
}

} // namespace

std::string found(const tools_found& search) {
  const auto& view = *search.view;
  std::vector<std::string> entries;
  json::array omitted;
  for (auto room = limits::found_bytes; const auto position : search.best) {
    const auto& tool = view.tools.at(position);
    if (auto entry = entry_for(view, tool);
        entry.size() <= room || (search.is_named && entries.empty())) {
      room -= std::min(room, entry.size());
      entries.push_back(std::move(entry));
    } else {
      omitted.emplace_back(tool.name);
    }
  }
  auto rest = describe(view.stamp);
  rest["unavailable"] = unavailable_in(search);
  if (search.best.empty())
    rest["note"] = "Nothing matches. Try other words, or see the servers with list_catalog.";
  if (!omitted.empty()) {
    rest["omitted"] = std::move(omitted);
    rest["note"] = "The omitted tools match too, but did not fit. Search for the name of one.";
  }
  return with_tools(rest, entries);
}

std::string changed_list(const loaded_tools::change& made, const tool_selection& chosen,
                         std::size_t listed) {
  return json::serialize(json::object{{"loaded", json::value_from(made.added)},
                                      {"unloaded", json::value_from(made.removed)},
                                      {"failed", failures_in(chosen)},
                                      {"total_loaded", listed}});
}

std::string definitions(const tool_selection& chosen) {
  std::vector<std::string_view> tools;
  for (const auto* const tool : chosen.tools)
    if (!tool->is_for_apps_alone)
      tools.push_back(tool->definition.view());
  return with_tools({{"loaded", json::array{}},
                     {"unloaded", json::array{}},
                     {"failed", failures_in(chosen)},
                     {"note", "Your tool list stays as it is. call_tool calls any tool."}},
                    tools);
}

std::string catalog(const fleet_report& fleet, const fleet_page& page, const catalog_view& view) {
  auto report = open_report(fleet, page);
  json::array servers;
  for (const auto& status : fleet.servers) {
    auto server = summary_of(status, view);
    const auto& description = status.server->entry.settings.description;
    const std::string_view instructions =
        status.listed ? status.listed->traits.instructions : std::string_view{};
    server["description"] = first_line(description.empty() ? instructions : description);
    servers.push_back(std::move(server));
    if (page.is_detailed) {
      report["instructions"] = instructions;
      report["tools"] = summaries_of(view.tools_of(status.server->id));
    }
  }
  report["servers"] = std::move(servers);
  return json::serialize(report);
}

std::string status(const fleet_report& fleet, const fleet_page& page, const catalog_view& view) {
  auto report = open_report(fleet, page);
  auto& servers = report["servers"].emplace_array();
  for (const auto& server : fleet.servers) {
    auto state = page.is_detailed ? describe(server) : summary_of(server, view);
    state["children"] = server.children;
    state["error"] = describe(server.problem);
    servers.push_back(for_role(std::move(state), view));
  }
  return json::serialize(report);
}

} // namespace fleetgate::meta_results
