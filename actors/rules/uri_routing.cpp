#include "actors/rules/uri_routing.hpp"

#include "actors/rules/names.hpp"
#include "actors/rules/uri_template.hpp"

namespace fleetgate {

uri_destination route_uri(const catalog_view& view, const std::string& uri,
                          const std::string& linked) {
  if (const auto alias = view.aliases.find(names::alias_part(uri)); alias != view.aliases.end())
    return {&view.servers.at(alias->second), std::string_view{uri}.substr(alias->first.size())};
  const auto& listed = view.routes[family::resources];
  if (const auto found = listed.find(uri); found != listed.end())
    return {&found->second, uri};
  if (const auto server = view.servers.find(linked); server != view.servers.end())
    return {&server->second, uri};
  for (const auto& pattern : view.templates)
    if (uri_template::matches(pattern, uri))
      return {&view.routes[family::templates].at(pattern), uri};
  return {};
}

} // namespace fleetgate
