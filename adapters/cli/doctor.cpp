#include "adapters/cli/check_list.hpp"
#include "adapters/cli/serve_options.hpp"
#include "adapters/cli/terminal.hpp"
#include "adapters/system/files.hpp"
#include "messages/own_json.hpp"
#include "messages/text.hpp"

#include <boost/json.hpp>
#include <fmt/format.h>

namespace fleetgate::commands {
namespace {

namespace fs = std::filesystem;
namespace json = boost::json;
using terminal::text_at;

check permissions_check(const data_directory& files) {
  std::vector<std::string> open;
  for (const auto& path : {files.root(), files.owner_token(), key_file_of(files)})
    if (std::error_code missing;
        fs::exists(path, missing) &&
        (fs::status(path, missing).permissions() &
         (fs::perms::group_all | fs::perms::others_all)) != fs::perms::none)
      open.push_back(shell_word(path.string()));
  if (open.empty())
    return {"permissions", verdict::passed, "only their owner can get at the node's secrets"};
  return {"permissions", verdict::failed, fmt::format("others can get at {}", fmt::join(open, " ")),
          fmt::format("chmod go= {}", fmt::join(open, " "))};
}

check store_check(const node_client& node, seconds patience) {
  constexpr std::uintmax_t least_room = 16 * limits::mebibyte;
  const auto stored = node.fetch_json({.method = "GET", .path = {"store"}, .patience = patience});
  if (!stored)
    return {"store", verdict::failed, stored.error().message,
            "do as that says, or else move it aside, and run: fleetgate restore FILE"};
  if (std::error_code unknown; fs::space(node.files().root(), unknown).available < least_room)
    return {"store", verdict::failed, "its disk is nearly full",
            "make room, or lower --audit-mib and --graph-mib"};
  return {"store", verdict::passed,
          fmt::format("generation {} is whole on disk", text_at(*stored, "/catalog_generation"))};
}

check_list server_checks(const json::value& server, const outcome<json::value>& found) {
  check_list checks{launcher_check(server, found),
                    {"credentials", verdict::skipped, "the server was not heard"},
                    {"handshake", verdict::skipped, "an earlier check has failed"}};
  if (checks[0].status == verdict::failed)
    return checks;
  auto& credentials = checks[1];
  const auto failed = probe_failure("handshake", server, found);
  if (found && text_at(*found, "/probe/code").starts_with("authorization-")) {
    credentials = failed.value();
    credentials.name = "credentials";
    return checks;
  }
  if (const auto doubtful = found ? terminal::joined(found->at("doubtful")) : ""; !doubtful.empty())
    credentials = {"credentials", verdict::warning, "empty or a placeholder: " + doubtful,
                   "put the key in its entry, and import it again"};
  else if (!failed)
    credentials = {"credentials", verdict::passed, "nothing was refused"};
  checks[2] = failed
                  ? *failed
                  : check{"handshake", verdict::passed,
                          "a fresh start lists " +
                              terminal::counted(std::ssize(found->at("tools").as_array()), "tool")};
  return checks;
}

} // namespace

status doctor(const context& command, seconds patience) {
  const auto& node = command.node;
  const auto fleet = node.fetch_json(
      {.method = "GET", .path = {"servers"}, .patience = std::min(patience, limits::node_wait)});
  if (!fleet)
    return conclude(
        {{"node", verdict::failed, fleet.error().message,
          node.is_running() ? "end its process, and run: fleetgate serve" : "fleetgate serve"},
         {"store", verdict::skipped, "only a node can read it"},
         permissions_check(node.files())},
        command.as_json);
  const auto& servers = fleet->at("servers").as_array();
  check_list checks{
      {"node", verdict::passed,
       fmt::format("it serves generation {}, with {}", text_at(*fleet, "/catalog_generation"),
                   terminal::counted(std::ssize(servers), "server"))},
      store_check(node, patience),
      permissions_check(node.files())};
  if (const auto cause = text_at(*fleet, "/cluster/error/message"); !cause.empty())
    checks.push_back({"cluster", verdict::failed, cause, "bring etcd back, or mend the way to it"});
  else if (fleet->as_object().contains("cluster"))
    checks.push_back({"cluster", verdict::passed,
                      "it has " + terminal::joined(fleet->at_pointer("/cluster/members"))});
  std::ranges::move(examine_each(node, servers, patience, server_checks),
                    std::back_inserter(checks));
  return conclude(checks, command.as_json);
}

} // namespace fleetgate::commands
