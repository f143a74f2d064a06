#include "adapters/cli/commands.hpp"
#include "adapters/cli/terminal.hpp"
#include "adapters/system/files.hpp"
#include "adapters/system/process.hpp"

#include <boost/json.hpp>
#include <fmt/format.h>

#include <fcntl.h>

namespace fleetgate::commands {
namespace {

/// Other users can read a process's arguments, so the browser gets a private file that leads to the
/// link.
void open_in_browser(const std::string& link, const data_directory& files) {
  const auto surroundings = current_surroundings();
  const auto has = [&](const char* name) {
    return !surroundings.variable(name).value_or("").empty();
  };
  if (!has("DISPLAY") && !has("WAYLAND_DISPLAY") && !has("BROWSER"))
    return;
  if (write_private(
          files.dashboard_page(),
          fmt::format(R"(<!doctype html><meta http-equiv="refresh" content="0;url={}">)", link)))
    return;
  process_plan plan{"/usr/bin/env", {"env", "xdg-open", files.dashboard_page()}, {}, "/"};
  for (const auto& [name, value] : surroundings.environment)
    plan.environment.push_back(fmt::format("{}={}", name, value));
  const auto nowhere = [] { return descriptor{open("/dev/null", O_RDWR | O_CLOEXEC)}; };
  spawn_process(std::move(plan), {nowhere(), nowhere(), nowhere()});
}

} // namespace

status dashboard(const context& command, bool opens) {
  if (auto problem = command.node.ensure_running())
    return *problem;
  return report(command, {"POST", {"sign-in"}}, [&](const boost::json::value& answer) {
    const auto link = terminal::text_at(answer, "/url");
    terminal::remark("This link signs you in, once, within 5 minutes:");
    terminal::say(link);
    if (opens)
      open_in_browser(link, command.node.files());
  });
}

} // namespace fleetgate::commands
