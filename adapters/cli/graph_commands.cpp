#include "adapters/cli/graph_commands.hpp"

#include "adapters/cli/graph_drawing.hpp"
#include "adapters/cli/terminal.hpp"
#include "adapters/system/wall_clock.hpp"
#include "messages/text.hpp"

#include <boost/json.hpp>
#include <fmt/format.h>

namespace fleetgate::commands {
namespace {

namespace json = boost::json;
using terminal::say;
using terminal::text_at;

node_client::request graph_request(graph_question question, const graph_options& options) {
  using path = std::vector<std::string>;
  const std::array paths{
      path{"graph"},         path{"graph", "nodes", options.subject, "neighbors"},
      path{"graph", "path"}, path{"graph", "nodes", options.subject, "blast-radius"},
      path{"graph", "diff"}, path{"graph", "stream"}};
  node_client::request wanted{"GET",
                              paths.at(static_cast<std::size_t>(question)),
                              {},
                              {options.query.begin(), options.query.end()}};
  // An age would mean another time for each page.
  for (auto& [name, value] : wanted.query)
    if (const auto age = to_duration(value);
        age && !to_number<std::uint64_t>(value) &&
        (name == "at" || (question == graph_question::diff && name != "min_confidence")))
      value = to_timestamp((wall_now() - *age).time_since_epoch().count());
  return wanted;
}

/// As one answer.
outcome<json::value> all_pages(const node_client& node, node_client::request wanted) {
  wanted.query.emplace_back("limit", std::to_string(limits::largest_graph_page));
  auto whole = node.fetch_json(wanted);
  auto& cursor = wanted.query.emplace_back("cursor", "").second;
  while (whole && !(cursor = text_at(*whole, "/next_cursor")).empty()) {
    auto page = node.fetch_json(wanted);
    if (!page)
      return page;
    for (auto& [key, value] : page->as_object()) {
      auto& joined = whole->at(key);
      if (value.is_array() && key != "missing")
        std::ranges::move(value.get_array(), std::back_inserter(joined.as_array()));
      else
        joined = std::move(value);
    }
  }
  return whole;
}

void remark_on_missing(const json::value& answer) {
  for (const auto& away : answer.at("missing").as_array())
    terminal::remark(
        fmt::format("note: {} is away: {}", text_at(away, "/source"), text_at(away, "/cause")));
}

std::string name_of_entry(const json::value& entry) {
  return entry.as_object().contains("id")
             ? text_at(entry, "/id")
             : fmt::format("{} -> {}", text_at(entry, "/from"), text_at(entry, "/to"));
}

void print_blast_radius(const json::value& answer) {
  std::vector<std::vector<std::string>> rows{{"IMPACT", "NODE", "HEALTH NOW"}};
  for (const auto* impact : {"broken", "degraded", "unreachable"})
    for (const auto& node : answer.at("nodes").as_array())
      if (node.at("impact") == impact)
        rows.push_back({impact, text_at(node, "/id"), text_at(node, "/health")});
  terminal::table(rows);
  const auto degraded = json::value_to<std::set<std::string>>(answer.at("degraded_tools"));
  auto broken = json::value_to<std::set<std::string>>(answer.at("tools"));
  std::erase_if(broken, [&](const std::string& tool) { return degraded.contains(tool); });
  say("");
  if (broken.empty() && degraded.empty())
    say("No tool is affected.");
  if (!broken.empty())
    say(fmt::format("Broken tools: {}", fmt::join(broken, " ")));
  if (!degraded.empty())
    say(fmt::format("Degraded tools: {}", fmt::join(degraded, " ")));
}

void print_diff(const json::value& answer) {
  std::vector<std::vector<std::string>> rows{{"CHANGE", "WHAT", "WAS", "HEALTH"}};
  for (const auto* list : {"nodes", "edges"})
    for (const auto& entry : answer.at(list).as_array())
      rows.push_back({text_at(entry, "/change"), name_of_entry(entry), text_at(entry, "/was"),
                      text_at(entry, "/health")});
  terminal::remark(fmt::format("Since {}:", text_at(answer, "/from")));
  rows.size() > 1 ? terminal::table(rows) : say("Nothing has changed.");
}

void print_event(const json::value& event) {
  if (event.at("type") == "snapshot")
    return terminal::say(drawing::tree(event));
  if (event.at("type") == "resync")
    return terminal::remark("note: some changes were missed; the graph is now:");
  for (const auto* list : {"nodes", "edges"})
    for (const auto& entry : event.at(list).as_array())
      say(fmt::format("{}  {}  ({})", name_of_entry(entry), text_at(entry, "/health"),
                      text_at(entry, "/evidence/0")));
  for (const auto& edge : event.at("removed_edges").as_array())
    say(name_of_entry(edge) + "  removed");
  for (const auto& id : event.at("removed_nodes").as_array())
    say(text_at(id, "") + "  removed");
}

void print_answer(const json::value& answer, graph_question question, const std::string& format) {
  if (format == "dot")
    terminal::say(drawing::dot(answer));
  else if (format == "mermaid")
    terminal::say(drawing::mermaid(answer));
  else if (question == graph_question::blast_radius)
    print_blast_radius(answer);
  else if (question == graph_question::diff)
    print_diff(answer);
  else
    terminal::say(drawing::tree(answer));
  remark_on_missing(answer);
}

} // namespace

status graph(const context& command, graph_question question, const graph_options& options) {
  const auto wanted = graph_request(question, options);
  if (question == graph_question::stream)
    return command.node.follow(wanted, command.as_json ? terminal::json_line : print_event);
  const bool is_path = question == graph_question::path;
  const auto answer = is_path ? command.node.fetch_json(wanted) : all_pages(command.node, wanted);
  if (!answer)
    return answer.error();
  if (command.as_json)
    terminal::json(*answer);
  else
    print_answer(*answer, question, options.format);
  if (is_path && answer->at("nodes").as_array().empty())
    terminal::remark(fmt::format("No way leads from {} to {}.", options.query.at("from"),
                                 options.query.at("to")));
  if (question == graph_question::nodes && answer->at("nodes").as_array().empty())
    terminal::remark("No node matches.");
  return 0;
}

} // namespace fleetgate::commands
