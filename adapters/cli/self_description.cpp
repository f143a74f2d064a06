#include "adapters/cli/self_description.hpp"

#include "messages/version.hpp"

#include <CLI/CLI.hpp>
#include <boost/algorithm/string.hpp>
#include <fmt/format.h>

namespace fleetgate {
namespace {

bool is_shown(const auto* part) {
  return !part->get_group().empty();
}

std::vector<const CLI::App*> commands_of(const CLI::App& parent) {
  return parent.get_subcommands([](const CLI::App* command) { return is_shown(command); });
}

std::vector<const CLI::Option*> options_of(const CLI::App& command) {
  return command.get_options([](const CLI::Option* option) { return is_shown(option); });
}

/// CLI11 writes them into the type's name, as "TEXT:{a,b}".
std::vector<std::string> choices_of(const CLI::Option& option) {
  const auto type = option.get_type_name();
  std::vector<std::string> choices;
  if (const auto start = type.find('{'); start != std::string::npos)
    boost::split(choices, type.substr(start + 1, type.find('}') - start - 1),
                 boost::is_any_of(","));
  return choices;
}

std::string as_roff(std::string text) {
  boost::replace_all(text, "\\", "\\e");
  boost::replace_all(text, "-", "\\-");
  return "\\&" + text;
}

std::string roff_of(const CLI::Option& option) {
  const auto choices = choices_of(option);
  const auto type = option.get_type_name();
  const auto value =
      choices.empty() ? type.substr(0, type.find(':')) : fmt::to_string(fmt::join(choices, "|"));
  const auto& fallback = option.get_default_str();
  return fmt::format(
      ".TP\n\\fB{}\\fR \\fI{}\\fR\n{}\n",
      as_roff(option.get_positional() ? boost::to_upper_copy(option.get_name())
                                      : option.get_name(false, true)),
      as_roff(option.get_positional() && choices.empty() ? "" : value),
      as_roff(option.get_description() + (fallback.empty() ? "" : " (default: " + fallback + ")")));
}

void describe_commands(const CLI::App& parent, const std::string& path, std::string& page) {
  for (const auto* const command : commands_of(parent)) {
    const auto name = path + " " + command->get_name();
    page += fmt::format(".SS {}\n{}.\n", as_roff(name), as_roff(command->get_description()));
    for (const auto* const option : options_of(*command))
      if (!option->check_lname("help") && !option->check_lname("data-dir") &&
          !option->check_lname("json"))
        page += roff_of(*option);
    describe_commands(*command, name, page);
  }
}

constexpr std::string_view manual_start = R"(.TH FLEETGATE 1 "" "Fleetgate {}" "User Commands"
.SH NAME
fleetgate \- serve many MCP servers to AI clients as one
.SH SYNOPSIS
.B fleetgate
.I COMMAND
.RB [ \-\-data\-dir
.IR DIR ]
.RI [ OPTION ...]
.SH DESCRIPTION
{}
.PP
Every command takes \fB\-\-data\-dir\fR and \fB\-\-help\fR, and every command that reports takes \fB\-\-json\fR.
.SH COMMANDS
)";

constexpr std::string_view manual_end = R"(.SH ENVIRONMENT
.TP
.B FLEETGATE_DATA_DIR
Where the node keeps everything. The default is \fI$XDG_DATA_HOME/fleetgate\fR, or \fI~/.local/share/fleetgate\fR.
.TP
.BI FLEETGATE_ OPTION
Each option of \fBserve\fR, in capitals and with underscores. A flag wins over it, and it over the file of \fB\-\-config\fR.
.SH EXIT STATUS
0, or 1 after a failure, or 2 for wrong usage.
.SH SEE ALSO
The manual, in \fI/usr/share/doc/fleetgate\fR.
)";

} // namespace

std::string manual_page(const CLI::App& program) {
  auto page = fmt::format(manual_start, product_version(), as_roff(program.get_description()));
  describe_commands(program, program.get_name(), page);
  return page.append(manual_end);
}

std::vector<std::string> completions(const CLI::App& program, std::span<const char* const> typed) {
  const std::string last = typed.empty() ? "" : typed.back();
  const auto* command = &program;
  const CLI::Option* awaits_value = nullptr;
  for (const std::string word : typed.first(std::max<std::size_t>(typed.size(), 1) - 1)) {
    if (std::exchange(awaits_value, nullptr) != nullptr)
      continue;
    for (const auto* const inner : commands_of(*command))
      command = inner->get_name() == word ? inner : command;
    if (const auto* const option =
            word.starts_with('-') ? command->get_option_no_throw(word) : nullptr)
      awaits_value = option->get_items_expected_min() > 0 ? option : nullptr;
  }
  auto found = awaits_value != nullptr ? choices_of(*awaits_value) : std::vector<std::string>{};
  if (awaits_value == nullptr) {
    for (const auto* const inner : commands_of(*command))
      found.push_back(inner->get_name());
    for (const auto* const option : options_of(*command)) {
      if (option->get_positional())
        std::ranges::move(choices_of(*option), std::back_inserter(found));
      else if (last.starts_with('-'))
        found.push_back(option->get_name());
    }
  }
  std::erase_if(found, [&](const std::string& word) { return !word.starts_with(last); });
  return found;
}

} // namespace fleetgate
