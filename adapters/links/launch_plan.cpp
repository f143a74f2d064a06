#include "adapters/links/launch_plan.hpp"

#include "messages/text.hpp"

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>

#include <fstream>
#include <sstream>

#include <unistd.h>

namespace fleetgate {
namespace {

namespace fs = std::filesystem;

bool is_program(const fs::path& path) {
  std::error_code unreadable;
  return fs::is_regular_file(path, unreadable) && access(path.c_str(), X_OK) == 0;
}

/// A relative entry of PATH counts from where the server was imported. From the caller's directory
/// it would let any project that a user opens supply the program.
std::optional<fs::path> find_on_path(const std::string& command, const std::string& search_path,
                                     const fs::path& imported_in) {
  std::vector<std::string> directories;
  boost::split(directories, search_path, boost::is_any_of(":"));
  for (const auto& directory : directories)
    if (auto candidate = imported_in / directory / command; is_program(candidate))
      return candidate;
  return std::nullopt;
}

} // namespace

outcome<process_plan> plan_launch(const server_entry& entry, const std::string& workspace) {
  const auto& process = std::get<process_launch>(entry.how);
  const auto& folder = workspace.empty() ? entry.context.directory : workspace;
  const auto expand = [&](const std::string& text) {
    return boost::replace_all_copy(text, workspace_placeholder, folder);
  };
  const auto refuse = [](std::string cause) {
    return failure{failure_code::child_unavailable, std::move(cause), true};
  };

  process_plan plan{.arguments = {expand(process.command)},
                    .directory = process.directory.empty() ? folder : expand(process.directory)};
  if (std::error_code unreadable; !fs::is_directory(plan.directory, unreadable))
    return refuse(fmt::format("its directory {} does not exist", printable(plan.directory)));
  // Looking up "." takes the same right as entering.
  if (std::error_code forbidden; !fs::is_directory(fs::path{plan.directory} / ".", forbidden))
    return refuse(
        fmt::format("the node's user may not enter its directory {}", printable(plan.directory)));
  for (const auto& argument : process.arguments)
    plan.arguments.push_back(expand(argument.reveal()));

  std::map<std::string, std::string> environment{{"PATH", "/usr/local/bin:/usr/bin:/bin"}};
  for (const auto& [name, value] : entry.context.environment)
    environment[name] = value.reveal();
  for (const auto& [name, value] : process.environment)
    environment[name] = expand(value.reveal());
  for (const auto& [name, value] : environment)
    plan.environment.push_back(fmt::format("{}={}", name, value));

  const auto& command = plan.arguments.front();
  if (command.find('/') != std::string::npos)
    plan.program = command;
  else if (auto found = find_on_path(command, environment["PATH"], entry.context.directory))
    plan.program = std::move(*found);
  else
    return refuse(fmt::format(R"("{}" is not on the PATH that it was imported with; mend the )"
                              "command or the PATH, and import it again",
                              public_target(entry.how)));
  return plan;
}

std::optional<failure> launcher_fault(const server_entry& entry) {
  const auto plan = plan_launch(entry, entry.workspace);
  if (!plan)
    return plan.error();
  const auto fault = [&](std::string_view cause) {
    return failure{failure_code::child_unavailable,
                   fmt::format(R"("{}" {})", public_target(entry.how), cause), true};
  };
  const auto program = plan->directory / plan->program;
  if (std::error_code unreadable; !is_program(program))
    return fault(fs::exists(program, unreadable) ? "is not executable" : "does not exist");

  std::string first_line(limits::kibibyte / 4, '\0');
  std::ifstream{program}.read(first_line.data(), std::ssize(first_line));
  if (!first_line.starts_with("#!"))
    return std::nullopt;
  std::string interpreter;
  std::string argument;
  std::istringstream{first_line.substr(2, first_line.find('\n') - 2)} >> interpreter >> argument;
  const auto path = std::ranges::find_if(
      plan->environment, [](const auto& pair) { return pair.starts_with("PATH="); });
  const bool is_sought = interpreter.ends_with("/env") && !argument.starts_with('-');
  if (is_sought
          ? find_on_path(argument, path->substr(path->find('=') + 1), plan->directory).has_value()
          : is_program(interpreter))
    return std::nullopt;
  return fault(
      fmt::format("needs {}, which is missing", printable(is_sought ? argument : interpreter)));
}

} // namespace fleetgate
