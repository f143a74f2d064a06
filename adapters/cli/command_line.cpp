#include "adapters/cli/command_line.hpp"

#include "adapters/cli/check_list.hpp"
#include "adapters/cli/commands.hpp"
#include "adapters/cli/graph_commands.hpp"
#include "adapters/cli/self_description.hpp"
#include "adapters/cli/serve_options.hpp"
#include "adapters/cli/stdio_bridge.hpp"
#include "adapters/cli/terminal.hpp"
#include "adapters/cli/typed_entry.hpp"
#include "adapters/config/known_clients.hpp"
#include "messages/text.hpp"
#include "messages/version.hpp"

#include <CLI/CLI.hpp>
#include <boost/json.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <span>

namespace fleetgate {
namespace {

namespace json = boost::json;
using commands::context;
using commands::status;
using words = std::vector<std::string>;

constexpr int wrong_usage = 2;

std::function<std::string(const std::string&)> has_separator(char separator) {
  return [separator](const std::string& pair) {
    return pair.find(separator) != std::string::npos
               ? ""
               : fmt::format("expected a name, \"{}\" and a value", separator);
  };
}

std::string is_duration(const std::string& text) {
  return to_duration(text) ? "" : "it must be a time such as 90s, 15m, 12h or 30d";
}

/// A pipeline's variable that is not set must not turn a check into a weaker one.
std::string is_given(const std::string& text) {
  return text.empty() ? "it cannot be empty" : "";
}

class command_line {
public:
  explicit command_line(const runtime_commands& runtime) {
    app_.set_version_flag("--version", fmt::format("fleetgate {}", product_version()));
    app_.add_option("--data-dir", data_root_, "Where the node keeps everything")
        ->envname("FLEETGATE_DATA_DIR")
        ->type_name("DIR")
        ->capture_default_str();
    app_.require_subcommand(0, 1);
    define_serve(runtime);
    define_client_commands();
    define_import_commands();
    define_fleet_commands();
    define_inspection_commands(runtime);
    define_graph_commands();
    define_check_commands();
    define_access_commands();
    define_token_commands();
    define_login_commands();
    define_upkeep_commands();
  }

  int run(int argument_count, const char* const* arguments) {
    const std::span all{arguments, static_cast<std::size_t>(argument_count)};
    // The shells' completions ask this, of a command line that is not yet valid.
    if (all.size() > 1 && all[1] == std::string_view{"complete"}) {
      terminal::say(completions(app_, all.subspan(2)));
      return 0;
    }
    // A server's command goes around CLI11, which would split an argument like "[a,b]".
    const auto dashes = std::ranges::find(all, std::string_view{"--"});
    const auto own_end =
        std::find(all.begin(), dashes, std::string_view{"add"}) == dashes ? all.end() : dashes;
    try {
      app_.parse(static_cast<int>(own_end - all.begin()), arguments);
      // A mistyped URL would otherwise become a command, and its secrets would be shown.
      if (!entry_.launch.empty() && !entry_.is_url() &&
          entry_.launch.front().find_first_of(":?") != std::string::npos)
        throw CLI::ValidationError{
            "A URL begins with http:// or https://, and a command follows --"};
      if (own_end != all.end())
        entry_.launch.insert(entry_.launch.end(), own_end + 1, all.end());
      if (app_.got_subcommand("add") && entry_.launch.empty())
        throw CLI::RequiredError{"A URL, or -- and a command,"};
    } catch (const CLI::ParseError& error) {
      return app_.exit(error) == 0 ? 0 : wrong_usage;
    }
    if (!chosen_) {
      std::cerr << app_.help();
      return wrong_usage;
    }
    const auto result = chosen_({node_client{data_directory{data_root_}}, as_json_});
    return result ? *result : terminal::fail(result.error(), as_json_);
  }

private:
  using action = std::function<status(const context&)>;

  CLI::App& define(CLI::App& parent, const std::string& name, const std::string& help, action run) {
    auto& command = *parent.add_subcommand(name, help);
    command.add_option("--data-dir", local_root_, "Where the node keeps everything")
        ->type_name("DIR");
    return *command.callback([this, run = std::move(run)] {
      // A command's callback comes after that of its subcommand.
      chosen_ = chosen_ ? chosen_ : run;
      data_root_ = local_root_.value_or(data_root_);
    });
  }

  CLI::App& define_report(CLI::App& parent, const std::string& name, const std::string& help,
                          action run) {
    auto& command = define(parent, name, help, std::move(run));
    command.add_flag("--json", as_json_, "Print JSON");
    return command;
  }

  void define_serve(const runtime_commands& runtime) {
    auto& command = define(app_, "serve", "Run the node", [&](const context& given) -> status {
      serve_order order{given.node.files(),
                        settings_,
                        {},
                        detached_,
                        describe_settings(*app_.get_subcommand("serve"))};
      const auto files = commands::read_files(import_);
      if (!files)
        return files.error();
      for (const auto& file : *files)
        order.imports.push_back(order_for(file, false));
      return runtime.serve(std::move(order));
    });
    command.add_flag("--detach", detached_)->group("");
    // Options take their values in this order, so those below get what this one fills in.
    const auto fill = [this, &command](std::filesystem::path file) {
      if (!command.parsed() || command.get_help_ptr()->count() > 0)
        return;
      const auto remembered = data_directory{local_root_.value_or(data_root_)}.settings();
      if (std::error_code unreadable; file.empty() && detached_ && exists(remembered, unreadable))
        file = remembered;
      fill_settings(command, file);
    };
    command
        .add_option_function<std::string>("--config", fill,
                                          "Read further settings from this TOML file")
        ->envname("FLEETGATE_CONFIG")
        ->type_name("FILE")
        ->force_callback();
    command.add_option("--import", import_.files, "Import this file first")->type_name("FILE");
    define_settings(command, settings_);
    define_report(app_, "stop", "Stop the node and its servers", commands::stop);
  }

  void define_upkeep_commands() {
    define_report(app_, "backup", "Write the catalog, tokens and logins to a file",
                  [this](const context& given) { return commands::backup(given, name_); })
        .add_option("file", name_, "Where to write it")
        ->required()
        ->check(is_given);
    auto& restore = define_report(
        app_, "restore", "Replace the catalog and tokens with those of a backup",
        [this](const context& given) { return commands::restore(given, name_, key_file_); });
    restore.add_option("file", name_, "The backup")->required();
    restore
        .add_option("--secret-key-file", key_file_,
                    "The key under which it was made, if that is not the node's")
        ->type_name("FILE");
    define(app_, "manual", "Print the man page", [this](const context&) {
      std::cout << manual_page(app_);
      return 0;
    }).group("");
  }

  void define_client_commands() {
    auto& stdio = define(app_, "stdio", "Serve a client over stdio", [this](const context& given) {
      const auto problem = run_stdio_bridge(given.node, session_);
      return problem ? status{*problem} : 0;
    });
    add_tools_option(stdio, session_.tools);
    stdio.add_option("--profile", session_.profile, "Offer only what this profile allows");
    define_report(app_, "connect", "Print the entry that connects a client",
                  [this](const context& given) { return commands::connect(given, name_); })
        .add_option("client", name_)
        ->required()
        ->check(CLI::IsMember(known_client_names()));
    auto& tools = define_report(
        app_, "tools", "List or search the tools offered in this directory",
        [this](const context& given) {
          return names_.empty()
                     ? commands::tools(given)
                     : commands::find_tools(given, fmt::to_string(fmt::join(names_, " ")), limit_);
        });
    auto* const query = tools.add_option("query", names_, "What a tool should do");
    tools.add_option("--limit", limit_, "How many to find")
        ->check(CLI::Range(std::size_t{1}, limits::most_found_tools))
        ->needs(query)
        ->capture_default_str();
    auto& call = define_report(app_, "call", "Call a tool", [this](const context& given) {
      return commands::call(given, name_, arguments_);
    });
    call.add_option("tool", name_)->required();
    call.add_option("arguments", arguments_, "A JSON object, or - for standard input");
  }

  void define_import_commands() {
    auto& import =
        define_report(app_, "import", "Register the servers in a client's config",
                      [this](const context& given) { return commands::import(given, import_); });
    import.add_option("file", import_.files)->required();
    import.add_flag("--prune", import_.prune, "Remove the servers that the file no longer has");
    import.add_flag("--global", import_.global, "Offer a project's servers everywhere");

    auto& add = define_report(app_, "add", "Register one server", [this](const context& given) {
      return commands::add(given, name_, entry_.to_json());
    });
    add.add_option("name", name_)->required();
    add.add_option("launch", entry_.launch, "A URL, or -- and a command with its arguments");
    add.add_option("-e,--env", entry_.variables)
        ->type_name("NAME=VALUE")
        ->check(has_separator('='))
        ->allow_extra_args(false);
    add.add_option("-H,--header", entry_.headers)
        ->type_name("'Name: value'")
        ->check(has_separator(':'))
        ->allow_extra_args(false);
    add.add_option("--cwd", entry_.directory, "Always start it here")->type_name("DIR");
    add.add_option("--prefix", entry_.prefix, "What its tools' names begin with");
    add.add_option("--isolation", entry_.isolation, "Which callers share it")
        ->check(CLI::IsMember({"workspace", "principal", "shared", "session"}));
    add.add_option("--timeout", entry_.timeout, "How long a call may take")->type_name("SECONDS");
    add.add_option("--idle-stop", entry_.idle_stop, "Stop it when unused for this long")
        ->type_name("SECONDS");

    define_report(
        app_, "export", "Print the fleet as a file that import reads",
        [this](const context& given) { return commands::export_fleet(given, with_secrets_); })
        .add_flag("--secrets", with_secrets_, "Include arguments, variables, headers and URLs");
  }

  void define_fleet_commands() {
    define_report(app_, "servers", "Show each server's state", commands::servers);
    define_named(app_, "remove", "Remove a server", commands::remove);
    define_named(app_, "restart", "Start a server anew, also one that is parked",
                 commands::restart);
    auto& refresh =
        define_report(app_, "refresh", "Read servers' lists again", [this](const context& given) {
          json::object order{{"servers", json::value_from(names_)}};
          if (generation_)
            order["expected_generation"] = *generation_;
          if (digest_)
            order["expected_digest"] = *digest_;
          return commands::refresh(given, order);
        });
    refresh.add_option("name", names_, "All servers, if none is named");
    refresh.add_option("--expected-generation", generation_, "Refuse unless this one is served")
        ->check(CLI::NonNegativeNumber);
    refresh.add_option("--expected-digest", digest_, "Refuse unless this one is served");
  }

  void define_inspection_commands(const runtime_commands& runtime) {
    define_named(app_, "logs", "Show what a server wrote to its standard error",
                 [this](const context& given, const std::string& name) {
                   return commands::logs(given, name, follows_);
                 })
        .add_flag("-f,--follow", follows_, "Go on showing new lines");
    auto& actors = define_report(
        app_, "actors", "Show the supervision tree, or one actor",
        [this](const context& given) { return commands::actors(given, name_, follows_); });
    actors.add_option("id", name_, "The actor to show, with its recent events");
    actors.add_flag("-w,--watch", follows_, "Show it again every second");

    auto& trace = define_report(
        app_, "trace", "Record what the actors do, until interrupted",
        [this](const context& given) { return commands::trace(given, name_, with_payloads_); });
    trace.add_option("-o,--out", name_, "Where to write the trace")->type_name("FILE")->required();
    trace.add_flag("--payloads", with_payloads_, "Include arguments, results and log lines");
    define_report(app_, "replay", "Run the actors on a trace, and compare what they send",
                  [&](const context& given) {
                    return commands::replay(given, [&] { return runtime.replay(name_); });
                  })
        .add_option("file", name_)
        ->required();
  }

  void define_graph_commands() {
    using enum graph_question;
    auto& graph =
        define_graph_query(app_, nodes, "graph", "Show what leads from agents to devices");
    add_parameter(graph, "--type", "Only these types, with commas");
    add_parameter(graph, "--health", "Only nodes with this health");
    add_parameter(graph, "--q", "Only nodes with this in their id or label");
    graph.require_subcommand(0, 1);

    auto& near =
        define_graph_query(graph, neighbors, "neighbors", "Show what is near a node or tool");
    near.add_option("id", graph_.subject)->required();
    add_parameter(near, "--depth", "How many edges far; the default is 1")
        ->check(CLI::Range(std::size_t{1}, limits::graph_depth));
    add_parameter(near, "--direction", "Along which edges")
        ->check(CLI::IsMember({"both", "in", "out"}));
    auto& way =
        define_graph_query(graph, path, "path", "Show the way from a node or tool to a node");
    add_parameter(way, "from", "")->required();
    add_parameter(way, "to", "")->required();
    define_graph_query(graph, blast_radius, "blast-radius", "Show what breaks if a node fails")
        .add_option("id", graph_.subject)
        ->required();
    auto& changes = define_graph_query(graph, diff, "diff", "Show what has changed");
    add_parameter(changes, "from", "A time, or an age such as 1h")->required();
    add_parameter(changes, "to", "The same; the default is now");
    define_graph_query(graph, stream, "watch", "Show the graph, and then each change");
  }

  CLI::App& define_graph_query(CLI::App& parent, graph_question question, const std::string& name,
                               const std::string& help) {
    auto& command = define_report(parent, name, help, [this, question](const context& given) {
      return commands::graph(given, question, graph_);
    });
    if (question == graph_question::stream)
      return command;
    add_parameter(command, "--min-confidence", "Leave out weaker edges")
        ->check(CLI::Range(0.0, 1.0));
    if (question == graph_question::diff)
      return command;
    add_parameter(command, "--at", "As it was at this time, or so long ago: 15m, 12h");
    command.add_option("--format", graph_.format, "Print a diagram")
        ->check(CLI::IsMember({"tree", "dot", "mermaid"}))
        ->excludes("--json");
    return command;
  }

  /// An option that is passed on under its own name.
  CLI::Option* add_parameter(CLI::App& command, const std::string& name, const std::string& help) {
    auto key = name.substr(name.find_first_not_of('-'));
    std::ranges::replace(key, '-', '_');
    return command.add_option_function<std::string>(
        name, [this, key](const std::string& value) { graph_.query[key] = value; }, help);
  }

  void define_check_commands() {
    define_report(
        app_, "dashboard", "Open the dashboard in a browser",
        [this](const context& given) { return commands::dashboard(given, !only_prints_); })
        .add_flag("--no-open", only_prints_, "Only print its link");
    auto& doctor = define_report(
        app_, "doctor", "Check the node and each server", [this](const context& given) {
          return name_.empty() ? commands::doctor(given, seconds{patience_s_})
                               : commands::doctor_langfuse(given);
        });
    doctor.add_option("subject", name_, "Check this integration instead")
        ->check(CLI::IsMember({"langfuse"}));
    auto& canary =
        define_report(app_, "canary", "Check that servers start and list their tools",
                      [this](const context& given) {
                        return commands::canary(given, name_, tool_, seconds{patience_s_});
                      });
    auto* const server =
        canary.add_option("name", name_, "All servers, if none is named")->check(is_given);
    canary.add_option("--tool", tool_, "The tool that it must list")
        ->needs(server)
        ->check(is_given);
    for (auto* const command : {&doctor, &canary})
      command->add_option("--timeout", patience_s_, "Seconds for each server")
          ->check(CLI::Range(std::int64_t{1}, limits::longest_examination.count()))
          ->capture_default_str();
  }

  void define_access_commands() {
    define_report(app_, "profiles", "Show the profiles", commands::profiles);
    auto& approve = define_named(app_, "approve", "Serve a pinned server's new or changed tools",
                                 [this](const context& given, const std::string& name) {
                                   json::object order{{"tools", json::value_from(names_)}};
                                   if (generation_)
                                     order["expected_generation"] = *generation_;
                                   return commands::approve(given, name, order);
                                 });
    approve.add_option("tool", names_, "All that are held, if none is named");
    approve.add_option("--expected-generation", generation_, "Refuse unless this one is served")
        ->check(CLI::NonNegativeNumber);

    auto& audit = define_report(app_, "audit", "Show the audit log", [this](const context& given) {
      return commands::audit(given, audit_);
    });
    for (const auto& [name, help] : {std::pair{"kind", "Only records of this kind"},
                                     {"principal", "Only this caller's"},
                                     {"server", "Only this server's"},
                                     {"target", "Only for tools or URIs that match this glob"},
                                     {"outcome", "Only with this outcome"},
                                     {"since", "Only the last 90s, 15m, 12h or 30d"},
                                     {"after", "The oldest after this id, in place of the newest"},
                                     {"limit", "How many; the default is 100"}})
      audit.add_option_function<std::string>(
          fmt::format("--{}", name),
          [this, key = name](const std::string& value) { audit_.query[key] = value; }, help);
    audit.get_option("--kind")->check(
        CLI::IsMember({"call", "denial", "login", "read", "change", "definition", "loss"}));
    audit.get_option("--since")->check(is_duration);
    audit.get_option("--after")->check(CLI::NonNegativeNumber);
    audit.get_option("--limit")->check(CLI::Range(std::size_t{1}, limits::largest_audit_page));
    audit.add_flag("-f,--follow", audit_.follows, "Go on showing new records");
    audit.add_flag("--jsonl", audit_.as_lines, "Print each record as a line of JSON");
  }

  void define_login_commands() {
    define_named(app_, "login", "Log in to a server",
                 [this](const context& given, const std::string& name) {
                   return commands::login(given, name, names_);
                 })
        .add_option("--secret", names_, "Read this ${user:NAME} from a line of standard input")
        ->type_name("NAME")
        ->check([](const std::string& name) {
          return std::ranges::all_of(name, is_name_character)
                     ? ""
                     : "it takes the name alone, and reads the value from standard input";
        })
        ->allow_extra_args(false);
    define_named(app_, "logout", "End a login to a server",
                 [this](const context& given, const std::string& name) {
                   return commands::logout(given, name, principal_);
                 })
        .add_option("--principal", principal_, "Whose; the default is the owner's");
    define_report(app_, "logins", "Show who is logged in to which server", commands::logins);
  }

  void define_token_commands() {
    auto& token = *app_.add_subcommand("token", "Manage named tokens")->require_subcommand(1);
    auto& create = define_named(token, "create", "Make a token, and print it",
                                [this](const context& given, const std::string& name) {
                                  json::object order{{"name", name}, {"profile", profile_}};
                                  if (lifetime_)
                                    order["expires_in"] = *lifetime_;
                                  return commands::create_token(given, order);
                                });
    create.add_option("--profile", profile_, "What it may do")->capture_default_str();
    create.add_option("--expires-in", lifetime_, "Such as 12h or 30d; the default is never")
        ->check(is_duration);
    define_report(token, "list", "List the tokens' names", commands::list_tokens);
    define_named(token, "revoke", "End a token and its sessions", commands::revoke_token);
  }

  CLI::App& define_named(CLI::App& parent, const std::string& name, const std::string& help,
                         std::function<status(const context&, const std::string&)> run) {
    auto& command =
        define_report(parent, name, help, [this, run = std::move(run)](const context& given) {
          return run(given, name_);
        });
    command.add_option("name", name_)->required();
    return command;
  }

  CLI::App app_{"Runs your MCP servers, and serves them to your AI clients as one.", "fleetgate"};
  action chosen_;
  std::string data_root_ = data_directory::default_root();
  /// `--data-dir` after the command's name, which wins over the variable.
  std::optional<std::string> local_root_;
  bool as_json_ = false;

  node_settings settings_;
  bool detached_ = false;
  commands::import_options import_;
  typed_entry entry_;
  node_client::session_options session_;
  std::size_t limit_ = limits::found_tools;
  std::string name_;
  words names_;
  std::string arguments_ = "{}";
  std::string profile_{default_profile};
  std::string principal_;
  std::optional<std::string> lifetime_;
  commands::audit_options audit_;
  commands::graph_options graph_;
  std::string tool_;
  std::string key_file_;
  std::int64_t patience_s_ = limits::examination_time.count();
  bool only_prints_ = false;
  bool with_secrets_ = false;
  bool with_payloads_ = false;
  bool follows_ = false;
  std::optional<std::uint64_t> generation_;
  std::optional<std::string> digest_;
};

} // namespace

int run_command_line(int argument_count, const char* const* arguments,
                     const runtime_commands& runtime) {
  return command_line{runtime}.run(argument_count, arguments);
}

} // namespace fleetgate
