#include "actors/rules/isolation.hpp"

#include "messages/encoding.hpp"
#include "messages/text.hpp"
#include "messages/wire/raw_json.hpp"

#include <boost/url/parse.hpp>
#include <boost/url/url.hpp>
#include <fmt/format.h>

#include <algorithm>

namespace fleetgate {
namespace {

isolation_mode effective_mode(const registration& server, const audience& who) {
  const auto mode = server.entry.settings.isolation;
  return mode == isolation_mode::session && who.nonce.empty() ? isolation_mode::principal : mode;
}

std::string digest_of(std::string_view nonce, const workspace& place) {
  const std::string_view separator{"\0", 1};
  return sha256(fmt::format("{0}{1}{2}{1}{3}", nonce, separator, place.directory,
                            fmt::join(place.roots, separator)))
      .substr(0, 32);
}

std::vector<std::string> directories_of(const workspace& place) {
  std::vector<std::string> directories{place.directory};
  for (const auto& root : place.roots)
    if (const auto uri = boost::urls::parse_uri(root); uri && uri->scheme() == "file")
      directories.push_back(boost::urls::url{*uri}.normalize_path().path());
  return directories;
}

} // namespace

std::string isolation_key(const registration& server, const audience& who) {
  if (effective_mode(server, who) == isolation_mode::shared)
    return {};
  if (!is_bound_to_workspace(server, who))
    return who.caller.principal();
  const bool own_session = effective_mode(server, who) == isolation_mode::session;
  auto place = who.place;
  place.directory = directory_for(server, who);
  if (place.roots_on_request)
    place.roots.clear();
  return fmt::format("{}/{}", who.caller.principal(),
                     digest_of(own_session ? who.nonce : "", place));
}

std::string child_key(const registration& server, const audience& who) {
  return isolation_key(server, who) +
         (who.place.roots_on_request ? "/" + digest_of("", {.roots = who.place.roots}) : "");
}

workspace with_roots(workspace place, std::string_view result) {
  place.roots.clear();
  for (const auto root : raw::elements(raw::find(result, "roots")))
    if (const auto uri = raw::find(root, "uri"); raw::is_string(uri))
      place.roots.push_back(raw::text(uri));
  std::ranges::sort(place.roots);
  place.roots_result = place.roots.empty() ? "" : result;
  return place;
}

bool is_bound_to_workspace(const registration& server, const audience& who) {
  const auto mode = effective_mode(server, who);
  return mode == isolation_mode::workspace || mode == isolation_mode::session;
}

const std::string& directory_for(const registration& server, const audience& who) {
  return server.entry.workspace.empty() ? who.place.directory : server.entry.workspace;
}

bool may_give_roots(const registration& server, const audience& who) {
  return is_bound_to_workspace(server, who) &&
         (who.caller.is_owner() || server.entry.settings.roots ||
          std::holds_alternative<remote_launch>(server.entry.how));
}

std::vector<registration_ptr> servers_offered(const snapshot& catalog, const workspace& place) {
  const auto directories = directories_of(place);
  std::map<std::string_view, registration_ptr> by_name;
  for (const auto& [id, server] : catalog.servers) {
    const auto& project = server->entry.workspace;
    const auto in_project = [&](const std::string& path) { return is_within(path, project); };
    if (!project.empty() && std::ranges::none_of(directories, in_project))
      continue;
    auto& chosen = by_name[server->entry.name];
    if (!chosen || project.size() > chosen->entry.workspace.size())
      chosen = server;
  }
  std::vector<registration_ptr> offered;
  offered.reserve(by_name.size());
  for (auto& [name, server] : by_name)
    offered.push_back(std::move(server));
  return offered;
}

} // namespace fleetgate
