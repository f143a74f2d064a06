#include "adapters/cli/check_list.hpp"

#include "adapters/cli/terminal.hpp"
#include "messages/text.hpp"

#include <boost/json.hpp>
#include <fmt/format.h>

#include <atomic>
#include <thread>

namespace fleetgate::commands {
namespace {

namespace json = boost::json;
using terminal::text_at;

json::value text_or_null(const std::string& text) {
  return text.empty() ? json::value() : json::value(printable(text));
}

std::string remedy_for(const json::value& server, const json::value& problem) {
  const auto id = shell_word(text_at(server, "/id"));
  if (text_at(problem, "/code").starts_with("authorization-"))
    return problem.at("retryable") == true ? "fleetgate login " + id
                                           : "mend its key, and import it again";
  if (server.at("transport") != "stdio")
    return "check that its url is an MCP endpoint, and run: fleetgate refresh " + id;
  return fmt::format(
      "read fleetgate logs {0}, mend the cause, and run: fleetgate restart {0}{1}", id,
      server.at("children") == 0 ? ""
                                 : " (the server may allow only the one process that runs now)");
}

} // namespace

int conclude(const check_list& checks, bool as_json) {
  const auto failures = std::ranges::count(checks, verdict::failed, &check::status);
  json::array described;
  std::vector<std::string> lines;
  for (const auto& [name, status, detail, remedy, server] : checks) {
    const auto* const word = boost::describe::enum_to_string(status, "");
    described.push_back(json::object{{"name", name},
                                     {"server", text_or_null(server)},
                                     {"status", word},
                                     {"detail", printable(detail)},
                                     {"remedy", text_or_null(remedy)}});
    lines.push_back(
        fmt::format("{:<8} {}{}{}: {}", word, server, server.empty() ? "" : " ", name, detail));
    if (!remedy.empty())
      lines.push_back(fmt::format("{:<8} To mend it: {}", "", remedy));
  }
  lines.emplace_back();
  lines.push_back(failures == 0 ? "No check has failed."
                                : terminal::counted(failures, "check") + " failed.");
  if (as_json)
    terminal::json_line(json::object{{"status", failures == 0 ? "passed" : "failed"},
                                     {"checks", std::move(described)}});
  else
    terminal::say(lines);
  return failures == 0 ? 0 : 1;
}

check_list examine_each(
    const node_client& node, const json::array& servers, seconds patience,
    const std::function<check_list(const json::value&, const outcome<json::value>&)>& judge) {
  std::vector<check_list> results(servers.size());
  std::atomic<std::size_t> taken = 0;
  const auto work = [&] {
    for (std::size_t next = 0; (next = taken++) < servers.size();) {
      const auto id = text_at(servers[next], "/id");
      results[next] =
          judge(servers[next], node.fetch_json({"POST",
                                                {"servers", id, "examine"},
                                                {},
                                                {{"timeout", std::to_string(patience.count())}},
                                                patience + limits::node_wait}));
      for (auto& result : results[next])
        result.server = id;
    }
  };
  {
    std::vector<std::jthread> workers(std::min(limits::concurrent_probes, servers.size()));
    std::ranges::generate(workers, [&] { return std::jthread{work}; });
  }
  check_list all;
  for (const auto& result : results)
    all.insert(all.end(), result.begin(), result.end());
  return all;
}

check launcher_check(const json::value& server, const outcome<json::value>& found) {
  const bool is_local = server.at("transport") == "stdio";
  if (!found)
    return {"launcher", verdict::skipped, "the node did not say"};
  if (const auto cause = text_at(*found, "/launcher/message"); !cause.empty())
    return {"launcher", verdict::failed, cause,
            is_local
                ? "install it or mend the entry, and import it again from a shell in which it runs"
                : "check that the server runs, and that its url is right"};
  return {"launcher", verdict::passed,
          text_at(server, "/target") + (is_local ? " can be run" : " can be reached")};
}

std::optional<check> probe_failure(std::string name, const json::value& server,
                                   const outcome<json::value>& found) {
  if (found && found->at("probe").is_null())
    return std::nullopt;
  if (!found)
    return check{std::move(name), verdict::failed, found.error().message, "run this check again"};
  return check{std::move(name), verdict::failed, text_at(*found, "/probe/message"),
               remedy_for(server, found->at("probe"))};
}

} // namespace fleetgate::commands
