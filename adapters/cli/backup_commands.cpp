#include "adapters/cli/commands.hpp"
#include "adapters/cli/serve_options.hpp"
#include "adapters/cli/terminal.hpp"
#include "adapters/store/backup.hpp"
#include "adapters/system/files.hpp"
#include "messages/text.hpp"

#include <boost/json.hpp>
#include <fmt/format.h>

namespace fleetgate::commands {
namespace {

void print_restored(const boost::json::value& restored) {
  std::int64_t unchanged = 0;
  for (const auto& [list, noun] :
       {std::pair{"servers", ""}, {"profiles", "profile "}, {"declared", ""}}) {
    for (const auto& outcome : restored.at(list).as_array()) {
      const auto action = terminal::text_at(outcome, "/action");
      if (action == "unchanged")
        ++unchanged;
      else
        terminal::say(fmt::format("{}{}: {}", noun, terminal::text_at(outcome, "/id"), action));
    }
  }
  terminal::say(fmt::format("Restored as generation {}; {} stayed the same.",
                            terminal::text_at(restored, "/catalog_generation"),
                            terminal::counted(unchanged, "server")));
}

} // namespace

status backup(const context& command, const std::string& path) {
  const auto target = std::filesystem::absolute(path);
  if (std::error_code missing; exists(symlink_status(target, missing))) {
    const auto start =
        is_regular_file(target, missing) ? read_bytes(target, backup_title.size()) : "?";
    if (!start || (!start->empty() && *start != backup_title))
      return failure{failure_code::invalid_input,
                     fmt::format("{} exists and is no backup; name another file", target.string())};
  }
  const auto file = command.node.fetch({"GET", {"backup"}});
  if (const auto problem = file ? write_private(target, *file) : file.error())
    return *problem;
  const auto key = key_file_of(command.node.files()).string();
  if (command.as_json) {
    terminal::json(boost::json::object{
        {"file", target.string()}, {"bytes", file->size()}, {"secret_key_file", key}});
    return 0;
  }
  terminal::say(fmt::format("Wrote {}.", target.string()));
  terminal::say(
      fmt::format("It does not hold the secret key, and cannot be restored without it. Keep a "
                  "copy of {} in another place.",
                  key));
  return 0;
}

status restore(const context& command, const std::string& path, const std::string& key_file) {
  // One byte too many, so that the node refuses a file that is too large.
  auto file = read_bytes(path, limits::request_bytes + 1);
  if (!file)
    return file.error();
  node_client::request order{"POST", {"restore"}, std::move(*file)};
  if (!key_file.empty()) {
    const auto box = secret_box::load(key_file);
    const auto key = box ? read_trimmed(key_file) : box.error();
    if (!key)
      return key.error();
    order.headers = fmt::format("{}: {}\r\n", backup_key_header, printable(*key));
  }
  if (auto problem = command.node.ensure_running())
    return *problem;
  return report(command, order, [&](const boost::json::value& restored) {
    print_restored(restored);
    terminal::say(fmt::format("Its secrets are now stored under this node's own key, in {}.",
                              key_file_of(command.node.files()).string()));
  });
}

} // namespace fleetgate::commands
