#include "adapters/config/client_entry.hpp"

#include "adapters/config/document.hpp"
#include "adapters/config/entry_form.hpp"
#include "adapters/config/env_file.hpp"
#include "adapters/config/launch_paths.hpp"
#include "adapters/config/runners.hpp"
#include "adapters/config/variables.hpp"
#include "messages/text.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace fleetgate::config {
namespace {

/// The steps that turn an entry as it is written into one that starts the same way anywhere.
class entry_importer {
public:
  entry_importer(entry_fields& fields, const entry_origin& origin,
                 std::vector<std::string>& notices)
    : fields_(fields), origin_(origin), notices_(notices),
      literal_(fields.flag("literal").value_or(false)) {}

  void settle(process_launch& process) {
    for (auto& [name, value] : process.environment)
      value = secret{expand(value.reveal())};
    add_env_file(process.environment);
    for (auto& argument : process.arguments)
      argument = secret{expand(argument.reveal(), process.environment)};
    process.command = expand(process.command);
    process.directory = expand(process.directory);
    if (!split_command_line(process, origin_))
      fields_.complain(R"("command" holds a whole command line; move its arguments to "args")");
    anchor_paths(process, origin_);
    for (const auto& name : fields_.list("env_vars").value_or(std::vector<std::string>{}))
      hand_on(name, process.environment);
    for (const auto& name : container_variables(process))
      hand_on(name, process.environment);
  }

  void settle(remote_launch& remote) {
    remote.url = secret{expand_fully(remote.url.reveal())};
    if (!remote.ca_file.empty())
      remote.ca_file = origin_.directory() / expand_fully(remote.ca_file);
    for (auto& [name, value] : remote.headers) {
      value = secret{expand_fully(value.reveal())};
      if (std::ranges::any_of(value.reveal(), [](unsigned char byte) { return byte > 0x7FU; }))
        notices_.push_back(fmt::format("the header \"{}\" holds a character that is not ASCII, "
                                       "such as a pasted no-break space",
                                       printable(name)));
    }
    for (const auto& [header, variable] : fields_.map("env_http_headers")) {
      if (auto value = origin_.surroundings.variable(variable.reveal()))
        set_header(remote, header, std::move(*value));
      else
        notices_.push_back(fmt::format("the header \"{}\" is left out, as its variable is not set",
                                       printable(header)));
    }
    add_bearer_token(remote);
    auto& oauth = remote.oauth;
    oauth.client_id = expand_fully(oauth.client_id);
    oauth.issuer = expand_fully(oauth.issuer);
    for (auto& scope : oauth.scopes)
      scope = expand_fully(scope);
    if (oauth.client_secret)
      oauth.client_secret = secret{expand_fully(oauth.client_secret->reveal())};
  }

  /// Reads `timeout`, unless a key that states its unit has set it.
  void settle(server_settings& settings) {
    const auto unit = origin_.client.timeout_unit;
    if (!unit || fields_.has("timeout_s"))
      return;
    const auto timeout = fields_.duration("timeout", *unit).value_or(settings.timeout);
    // Claude Code ignores these too: their author meant seconds.
    if (timeout < seconds{1})
      notices_.emplace_back(
          R"("timeout" is under a second and ignored; "timeout_s" takes seconds)");
    else
      settings.timeout = timeout;
  }

private:
  std::string expand(const std::string& text, const secret_map& declared = {}) {
    if (literal_)
      return text;
    auto expanded = expand_variables(text, origin_, declared);
    if (expanded)
      return std::move(*expanded);
    fields_.complain(expanded.error().message);
    return text;
  }

  /// For values in which the node does not expand the workspace for each caller.
  std::string expand_fully(const std::string& text) {
    return literal_ ? text
                    : boost::replace_all_copy(expand(text), workspace_placeholder,
                                              origin_.directory().string());
  }

  /// What the entry declares wins over the file.
  void add_env_file(secret_map& environment) {
    const auto path = fields_.text("envFile").value_or("");
    if (path.empty())
      return;
    if (auto variables = read_env_file(locate(expand_fully(path), origin_)))
      environment.merge(*variables);
    else
      fields_.complain(fmt::format("envFile {}: {}", printable(path), variables.error().message));
  }

  /// Both Codex and Docker start the server without a variable that is not set.
  void hand_on(const std::string& name, secret_map& environment) {
    if (const auto value = origin_.surroundings.variable(name))
      environment.try_emplace(name, *value);
    else if (!environment.contains(name))
      notices_.push_back(
          fmt::format("it starts without the variable {}, which is not set", shown(name)));
  }

  void add_bearer_token(remote_launch& remote) {
    const auto name = fields_.text("bearer_token_env_var");
    if (!name)
      return;
    const auto token = origin_.surroundings.variable(*name).value_or("");
    if (token.empty())
      fields_.complain(unset_variable_cause(shown(*name)));
    set_header(remote, "Authorization", "Bearer " + token);
  }

  static std::string_view shown(std::string_view name) {
    return looks_like_variable(name) ? name : "that it names";
  }

  static void set_header(remote_launch& remote, const std::string& name, std::string value) {
    std::erase_if(remote.headers,
                  [&](const auto& header) { return equals_ignoring_case(header.first, name); });
    remote.headers.emplace(name, std::move(value));
  }

  entry_fields& fields_;
  const entry_origin& origin_;
  std::vector<std::string>& notices_;
  bool literal_;
};

} // namespace

boost::json::object flatten(boost::json::object entry) {
  if (const auto* command = entry.if_contains("command");
      command != nullptr && command->is_object()) {
    const auto nested = command->get_object();
    entry.erase("command");
    for (const auto& member : nested)
      entry[member.key() == "path" ? "command" : member.key()] = member.value();
  }
  if (auto* variables = entry.if_contains("env_vars");
      variables != nullptr && variables->is_array())
    for (auto& variable : variables->get_array())
      if (variable.is_object())
        variable = boost::json::value(member(variable, {"name"}));
  return entry;
}

server_entry import_entry(std::string name, entry_fields& fields, const entry_origin& origin,
                          std::vector<std::string>& notices) {
  auto entry = read_form(std::move(name), fields);
  entry_importer importer{fields, origin, notices};
  std::visit([&](auto& how) { importer.settle(how); }, entry.how);
  importer.settle(entry.settings);
  entry.workspace = origin.workspace();
  entry.context = record_context(origin.surroundings);
  entry.context.directory = origin.directory();
  return entry;
}

} // namespace fleetgate::config
