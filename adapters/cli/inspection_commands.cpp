#include "adapters/cli/commands.hpp"
#include "adapters/cli/terminal.hpp"

#include <boost/json.hpp>
#include <fmt/format.h>

namespace fleetgate::commands {
namespace {

namespace json = boost::json;
using terminal::say;
using terminal::text_at;

std::string age_of(const json::value& event) {
  return fmt::format("{:.3f} s ago", static_cast<double>(event.at("age_ms").as_int64()) / 1000);
}

void print_tree(const json::array& actors) {
  std::vector<std::vector<std::string>> rows{
      {"ACTOR", "STATE", "MAILBOX", "MESSAGES", "CALLS", "RESTARTS", "PID", "FOR", "LAST ERROR"}};
  // Groups come last, below the graph, which is the last of the supervisor's.
  const auto is_last = [&](const json::value& actor) {
    return &actor == &actors.back() || actor.at("kind") == "graph";
  };
  for (const auto& actor : actors) {
    const auto branch = fmt::format("{}{}", actor.at("kind") == "group" ? "   " : "",
                                    is_last(actor) ? "`- " : "|- ");
    auto& row = rows.emplace_back();
    row.push_back((actor.at("parent").is_null() ? "" : branch) + text_at(actor, "/id"));
    for (const auto* member : {"/state", "/mailbox", "/messages", "/open_calls", "/restarts",
                               "/pid", "/label", "/last_error/message"})
      row.push_back(text_at(actor, member));
  }
  terminal::table(rows);
}

void print_actor(const json::value& actor) {
  std::vector<std::vector<std::string>> rows;
  for (const auto& [title, member] : {std::pair{"Actor", "/id"},
                                      {"For", "/label"},
                                      {"Parent", "/parent"},
                                      {"State", "/state"},
                                      {"Process", "/pid"},
                                      {"Mailbox", "/mailbox"},
                                      {"Messages", "/messages"},
                                      {"Open calls", "/open_calls"},
                                      {"Restarts", "/restarts"},
                                      {"Last error", "/last_error/message"}})
    if (auto text = text_at(actor, member); !text.empty())
      rows.push_back({title, std::move(text)});
  terminal::table(rows);
  say("");
  for (const auto& event : actor.at("events").as_array())
    say(fmt::format("{:>16}  {}", age_of(event), text_at(event, "/event")));
}

/// Prints one report, or with `follows` each that comes, as JSON lines or through `print`.
status show(const context& command, node_client::request wanted, std::string_view follow_key,
            bool follows, const std::function<void(const json::value&)>& print) {
  if (!follows)
    return report(command, wanted, print);
  wanted.query.emplace_back(follow_key, "true");
  return command.node.follow(wanted, [&](const json::value& next) {
    if (command.as_json)
      terminal::json_line(next);
    else
      print(next);
  });
}

} // namespace

status actors(const context& command, const std::string& id, bool watches) {
  node_client::request wanted{"GET", {"actors"}};
  if (!id.empty())
    wanted.path.push_back(id);
  return show(command, std::move(wanted), "watch", watches, [&](const json::value& census) {
    if (watches)
      terminal::clear();
    const auto& listed = census.at("actors").as_array();
    if (id.empty())
      print_tree(listed);
    else
      print_actor(listed.at(0));
  });
}

status logs(const context& command, const std::string& name, bool follows) {
  return show(command, {"GET", {"servers", name, "log"}}, "follow", follows,
              [](const json::value& log) {
                if (const auto skipped = log.at("skipped").as_int64(); skipped > 0)
                  terminal::remark(fmt::format("fleetgate: {} came too fast to be shown",
                                               terminal::counted(skipped, "line")));
                for (const auto& line : log.at("lines").as_array())
                  say(line.as_string());
              });
}

} // namespace fleetgate::commands
