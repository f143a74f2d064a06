#include "adapters/cli/commands.hpp"
#include "adapters/cli/terminal.hpp"
#include "adapters/config/inventory_form.hpp"
#include "adapters/config/profile_form.hpp"
#include "adapters/config/widget_form.hpp"
#include "adapters/server/rest_input.hpp"

#include <boost/json.hpp>
#include <fmt/format.h>

#include <map>
#include <thread>

namespace fleetgate::commands {
namespace {

namespace json = boost::json;
using terminal::text_at;

std::string body_for(const import_servers& order) {
  json::array servers;
  for (const auto& entry : order.entries)
    servers.push_back(rest::write_server(entry));
  json::object profiles;
  for (const auto& rules : order.profiles)
    profiles[rules.name] = write_profile(rules);
  json::object body{{"source", order.source},
                    {"profiles", std::move(profiles)},
                    {"prune", order.prune},
                    {"unreadable", json::value_from(order.unreadable)},
                    {"servers", std::move(servers)}};
  auto& widgets = body["widgets"].emplace_object();
  for (const auto& card : order.widgets)
    widgets[card.name] = write_widget(card);
  if (order.declared)
    write_inventory(body, *order.declared, secrets::revealed);
  return json::serialize(body);
}

/// Follows the servers that a command has registered until each has listed or failed.
class import_progress {
public:
  explicit import_progress(const context& command) : command_(command) {}

  void note_outcomes(const json::value& report) {
    for (const auto& outcome : report.at("servers").as_array()) {
      const auto id = text_at(outcome, "/id");
      const auto action = text_at(outcome, "/action");
      if (action == "refused") {
        terminal::remark(
            fmt::format("{}: not imported: {}", id, text_at(outcome, "/error/message")));
        has_refusals_ = true;
      } else if (action == "removed") {
        say(id + ": removed");
      } else {
        awaited_.emplace(id, outcomes_.size());
      }
      outcomes_.push_back(outcome);
    }
    note_others(report.at("profiles").as_array(), "profile ", profiles_);
    note_others(report.at("declared").as_array(), "", declared_);
  }

  void note_invalid(const skipped_entry& skipped) {
    has_refusals_ = true;
    outcomes_.push_back(json::object{{"id", server_id(skipped.name, skipped.workspace)},
                                     {"action", "refused"},
                                     {"error", to_json({.message = skipped.cause})}});
  }

  status finish() {
    using clock = std::chrono::steady_clock;
    auto next_remark = clock::now() + seconds{1};
    for (milliseconds pause{5};; pause = std::min(2 * pause, milliseconds{100})) {
      const auto asked = clock::now();
      auto fleet = command_.node.fetch_json({"GET", {"servers"}});
      if (!fleet)
        return fleet.error();
      note_states(*fleet);
      if (awaited_.empty())
        return conclude(std::move(*fleet));
      if (clock::now() >= next_remark) {
        remark_on_awaited();
        next_remark = clock::now() + seconds{5};
      }
      // The report grows with the fleet, and must not take the node's time from the probes.
      std::this_thread::sleep_for(std::max<clock::duration>(pause, 5 * (clock::now() - asked)));
    }
  }

private:
  void note_others(const json::array& outcomes, std::string_view noun, json::array& noted) {
    for (const auto& outcome : outcomes) {
      const auto cause = text_at(outcome, "/error/message");
      has_refusals_ = has_refusals_ || !cause.empty();
      say(fmt::format("{}{}: {}{}{}", noun, text_at(outcome, "/id"), text_at(outcome, "/action"),
                      cause.empty() ? "" : ": ", cause));
      noted.push_back(outcome);
    }
  }

  void note_states(const json::value& fleet) {
    std::map<std::string, std::size_t> still_awaited;
    for (const auto& server : fleet.at("servers").as_array()) {
      auto entry = awaited_.extract(text_at(server, "/id"));
      if (entry && text_at(server, "/state") == "starting") {
        still_awaited.insert(std::move(entry));
      } else if (entry) {
        auto& outcome = outcomes_.at(entry.mapped());
        say(fmt::format("{}: {}, {}", entry.key(), text_at(outcome, "/action"),
                        summary_of(server)));
        for (const auto& [key, value] : server.as_object())
          outcome.as_object()[key] = value;
      }
    }
    awaited_ = std::move(still_awaited);
  }

  void remark_on_awaited() const {
    constexpr std::size_t most_named = 5;
    std::vector<std::string_view> ids;
    for (const auto& [id, position] : awaited_)
      if (ids.size() < most_named)
        ids.push_back(id);
    terminal::remark(fmt::format("starting {}{} ...", fmt::join(ids, ", "),
                                 ids.size() < awaited_.size()
                                     ? fmt::format(" and {} more", awaited_.size() - ids.size())
                                     : ""));
  }

  int conclude(json::value fleet) {
    // Only now have the servers listed what the rules could match.
    if (const auto listed = command_.node.fetch_json({"GET", {"profiles"}}))
      for (const auto& warning : warnings_in(*listed))
        terminal::remark("warning: " + warning);
    if (const auto notice = text_at(fleet, "/notice"); !notice.empty())
      terminal::remark("note: " + notice);
    if (command_.as_json) {
      fleet.as_object()["profiles"] = std::move(profiles_);
      fleet.as_object()["declared"] = std::move(declared_);
      fleet.as_object()["servers"] = std::move(outcomes_);
      terminal::json(fleet);
    }
    // A server that fails to start is registered all the same, and is tried again.
    return has_refusals_ ? 1 : 0;
  }

  void say(const std::string& line) const {
    command_.as_json ? terminal::remark(line) : terminal::say(line);
  }

  const context& command_;
  json::array outcomes_;
  json::array profiles_;
  json::array declared_;
  /// From a server's id to its place among the outcomes.
  std::map<std::string, std::size_t> awaited_;
  bool has_refusals_ = false;
};

} // namespace

outcome<std::vector<client_config>> read_files(const import_options& options) {
  auto surroundings = current_surroundings();
  surroundings.global = options.global;
  std::vector<client_config> files;
  for (const auto& path : options.files) {
    auto file = read_client_config(path, surroundings);
    if (!file)
      return file.error();
    files.push_back(std::move(*file));
  }
  for (const auto& file : files) {
    for (const auto& notice : file.notices)
      terminal::remark("note: " + notice);
    for (const auto& skipped : file.skipped)
      terminal::remark(fmt::format(
          "{}: {}: {}", skipped.name,
          skipped.reason == skip_reason::invalid ? "not imported" : "skipped", skipped.cause));
  }
  return files;
}

status import(const context& command, const import_options& options) {
  const auto files = read_files(options);
  if (!files)
    return files.error();
  if (auto problem = command.node.ensure_running())
    return *problem;
  import_progress progress{command};
  for (const auto& file : *files) {
    const auto report =
        command.node.fetch_json({"POST", {"import"}, body_for(order_for(file, options.prune))});
    if (!report)
      return report.error();
    progress.note_outcomes(*report);
    for (const auto& skipped : file.skipped)
      if (skipped.reason == skip_reason::invalid)
        progress.note_invalid(skipped);
  }
  return progress.finish();
}

status add(const context& command, const std::string& name, const json::object& entry) {
  const auto server = read_typed_entry(name, entry, current_surroundings());
  if (!server)
    return server.error();
  if (auto problem = command.node.ensure_running())
    return *problem;
  const auto report =
      command.node.fetch_json({"POST", {"servers"}, json::serialize(rest::write_server(*server))});
  if (!report)
    return report.error();
  import_progress progress{command};
  progress.note_outcomes(*report);
  return progress.finish();
}

} // namespace fleetgate::commands
