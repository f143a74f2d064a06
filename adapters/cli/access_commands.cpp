#include "adapters/cli/commands.hpp"
#include "adapters/cli/terminal.hpp"

#include <boost/json.hpp>
#include <fmt/format.h>

namespace fleetgate::commands {
namespace {

namespace json = boost::json;
using terminal::joined;
using terminal::say;
using terminal::text_at;

void print_record(const json::value& record) {
  const auto* const duration = record.as_object().if_contains("duration_us");
  const auto principal = text_at(record, "/principal");
  const auto detail = text_at(record, "/detail");
  const bool is_login = record.at("action") == "login" || record.at("action") == "logout";
  const bool is_diff = record.at("kind") == "definition";
  std::string line = fmt::format("{}  {:<10}  {}", text_at(record, "/time"),
                                 text_at(record, "/kind"), principal.empty() ? "-" : principal);
  for (const auto& part :
       {text_at(record, "/action"), text_at(record, "/target"),
        is_login ? "at " + text_at(record, "/server") : "", text_at(record, "/outcome"),
        duration != nullptr ? fmt::format("{:.1f} ms", duration->to_number<double>() / 1000) : "",
        is_diff ? "" : detail})
    line += part.empty() ? "" : "  " + part;
  say(line);
  for (std::string_view rest = is_diff ? detail : std::string_view{}; !rest.empty();) {
    const auto end = std::min(rest.find('\n'), rest.size() - 1);
    say(fmt::format("    {}", rest.substr(0, rest.find('\n'))));
    rest.remove_prefix(end + 1);
  }
}

} // namespace

status create_token(const context& command, const json::object& order) {
  return report(command, {"POST", {"tokens"}, json::serialize(order)},
                [](const json::value& token) { say(text_at(token, "/token")); });
}

status list_tokens(const context& command) {
  return report(command, {"GET", {"tokens"}}, [](const json::value& listed) {
    std::vector<std::vector<std::string>> rows{{"NAME", "PROFILE", "EXPIRES"}};
    for (const auto& token : listed.at("tokens").as_array())
      rows.push_back({text_at(token, "/name"), text_at(token, "/profile"),
                      token.at("expires").is_null() ? "never" : text_at(token, "/expires")});
    terminal::table(rows);
  });
}

status revoke_token(const context& command, const std::string& name) {
  return report(command, {"DELETE", {"tokens", name}},
                [&](const json::value&) { say(name + ": revoked"); });
}

std::vector<std::string> warnings_in(const json::value& profiles) {
  std::vector<std::string> warnings;
  for (const auto& rules : profiles.at("profiles").as_array())
    for (const auto& rule : rules.at("idle_deny_rules").as_array())
      warnings.push_back(fmt::format(R"(the profile {} denies "{}", which matches nothing)",
                                     text_at(rules, "/name"), std::string_view{rule.as_string()}));
  return warnings;
}

status profiles(const context& command) {
  return report(command, {"GET", {"profiles"}}, [](const json::value& listed) {
    std::vector<std::vector<std::string>> rows{
        {"PROFILE", "ROLE", "READ-ONLY", "CALLS/MIN", "GROUPS", "REGISTER", "ALLOW", "DENY"}};
    for (const auto& rules : listed.at("profiles").as_array())
      rows.push_back({text_at(rules, "/name"), text_at(rules, "/role"),
                      rules.at("read_only") == true ? "yes" : "",
                      text_at(rules, "/calls_per_minute"), joined(rules.at("groups")),
                      joined(rules.at("register")) +
                          (rules.at("private_addresses") == true ? " (private addresses)" : ""),
                      joined(rules.at("allow")), joined(rules.at("deny"))});
    terminal::table(rows);
    for (const auto& warning : warnings_in(listed))
      terminal::remark("warning: " + warning);
  });
}

status approve(const context& command, const std::string& server, const json::object& order) {
  return report(command, {"POST", {"servers", server, "approve"}, json::serialize(order)},
                [](const json::value& approved) {
                  const auto tools = joined(approved.at("approved"));
                  say(fmt::format("{}: {}", text_at(approved, "/server"),
                                  tools.empty() ? "no tool is held" : "approved " + tools));
                });
}

status audit(const context& command, const audit_options& options) {
  node_client::request wanted{"GET", {"audit"}, {}, {options.query.begin(), options.query.end()}};
  std::int64_t lost = 0;
  const auto print = [&](const json::value& page) {
    for (const auto& record : page.at("records").as_array())
      (options.as_lines || command.as_json ? terminal::json_line : print_record)(record);
    if (const auto now_lost = page.at("lost").as_int64(); std::exchange(lost, now_lost) != now_lost)
      terminal::remark(
          fmt::format("warning: {} could not be written; see: fleetgate audit --kind loss",
                      terminal::counted(lost, "record")));
  };
  if (!options.follows)
    return report(command, wanted, print);
  wanted.query.emplace_back("follow", "true");
  return command.node.follow(wanted, print);
}

} // namespace fleetgate::commands
