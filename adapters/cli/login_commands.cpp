#include "adapters/cli/commands.hpp"
#include "adapters/cli/terminal.hpp"

#include <boost/json.hpp>
#include <fmt/format.h>

namespace fleetgate::commands {
namespace {

namespace json = boost::json;
using terminal::say;
using terminal::text_at;

/// Fails if the server's tools could not be listed under the new login.
status report_login(const context& command, const node_client::request& wanted) {
  bool is_listed = true;
  const auto printed = report(command, wanted, [&](const json::value& made) {
    const auto cause = text_at(made, "/error/message");
    is_listed = cause.empty();
    say(fmt::format("{}: logged in{}", wanted.path.back(), is_listed ? "" : ", but " + cause));
  });
  return is_listed ? printed : 1;
}

} // namespace

status login(const context& command, const std::string& server,
             const std::vector<std::string>& secrets) {
  if (!secrets.empty()) {
    json::object values;
    for (const auto& name : secrets)
      values[name] = terminal::read_secret(name);
    return report_login(
        command,
        {"PUT", {"logins", server}, json::serialize(json::object{{"secrets", std::move(values)}})});
  }
  const auto begun = command.node.fetch_json({"POST", {"logins", server}});
  if (!begun)
    return begun.error();
  terminal::remark(fmt::format("To log in to {}, open this in a browser:", server));
  if (command.as_json)
    terminal::json_line(*begun);
  else
    say(text_at(*begun, "/url"));
  return report_login(command, {"GET", {"logins", server}});
}

status logout(const context& command, const std::string& server, const std::string& principal) {
  return report(command, {"DELETE", {"logins", server}, {}, {{"principal", principal}}},
                [&](const json::value&) { say(server + ": logged out"); });
}

status logins(const context& command) {
  return report(command, {"GET", {"logins"}}, [](const json::value& listed) {
    std::vector<std::vector<std::string>> rows{
        {"SERVER", "PRINCIPAL", "PROVIDER", "SCOPES", "SECRETS"}};
    for (const auto& held : listed.at("logins").as_array())
      rows.push_back({text_at(held, "/server"), text_at(held, "/principal"),
                      text_at(held, "/issuer"), terminal::joined(held.at("scopes")),
                      terminal::joined(held.at("secrets"))});
    terminal::table(rows);
  });
}

} // namespace fleetgate::commands
