#include "actors/generation/view_builder.hpp"

#include "actors/generation/definitions.hpp"
#include "actors/generation/instructions.hpp"
#include "actors/generation/mirrored_parameters.hpp"
#include "actors/rules/isolation.hpp"
#include "actors/rules/names.hpp"
#include "actors/rules/uri_routing.hpp"
#include "actors/rules/uri_template.hpp"
#include "messages/encoding.hpp"
#include "messages/wire/raw_json.hpp"

#include <algorithm>
#include <set>

namespace fleetgate {
namespace {

struct rendering {
  rendered_list list;
  /// Where each definition lies in it.
  std::vector<bytes> parts;
};

rendering render(const std::vector<std::string>& definitions) {
  rendered_list list;
  std::vector<bytes> parts;
  auto next = definitions.begin();
  do {
    const auto first = next;
    std::string page;
    for (; next != definitions.end() &&
           (page.empty() || page.size() + next->size() <= limits::list_page_bytes);
         ++next)
      page.append(page.empty() ? "" : ",").append(*next);
    list.version = sha256(list.version + sha256(page)).substr(0, 16);
    const auto& whole = list.pages.emplace_back(std::move(page));
    for (std::size_t start = 0; const auto& definition : std::span{first, next}) {
      parts.push_back(whole.slice(whole.view().substr(start, definition.size())));
      start += definition.size() + 1;
    }
  } while (next != definitions.end());
  return {std::move(list), std::move(parts)};
}

/// The places in a tool that name its MCP App.
std::vector<std::string_view> app_uris(std::string_view tool) {
  if (tool.find("resourceUri") == std::string_view::npos)
    return {};
  const auto meta = raw::find(tool, "_meta");
  std::vector places{raw::find(raw::find(meta, "ui"), "resourceUri"),
                     raw::find(meta, "ui/resourceUri")};
  std::erase_if(places, [](std::string_view value) { return !raw::is_string(value); });
  // The last first, so that changing one does not move the other.
  std::ranges::sort(places, std::greater{}, [](std::string_view value) { return value.begin(); });
  return places;
}

bool is_for_apps_alone(std::string_view tool) {
  if (tool.find("visibility") == std::string_view::npos)
    return false;
  const auto audiences = raw::find(raw::find(raw::find(tool, "_meta"), "ui"), "visibility");
  return raw::is_array(audiences) &&
         std::ranges::none_of(raw::elements(audiences),
                              [](std::string_view who) { return raw::says(who, "model"); });
}

/// Makes the app of a tool readable, though no list may show it.
std::string link_app(catalog_view& view, const route& server, const std::string& tool) {
  auto linked = tool;
  for (const auto value : app_uris(tool)) {
    const auto uri = raw::text(value);
    const auto* const way = route_uri(view, uri).way;
    if (way == nullptr)
      view.routes[family::resources].emplace(uri, server);
    else if (way->server != server.server)
      linked.replace(static_cast<std::size_t>(value.begin() - tool.data()), value.size(),
                     raw::quote(names::alias_prefix(*server.server) + uri));
  }
  return linked;
}

/// Returns its position.
std::size_t offer_tool(catalog_view& view, const route& server, const component& part,
                       const std::string& name) {
  const auto position = view.tools.size();
  const auto& id = server.server->id;
  const bool is_always_loaded = view.always_loaded.size() < limits::loaded_tools &&
                                view.rights.always_loads(*server.server, part);
  const auto place = &part - server.listed->components[family::tools].data();
  view.tools.push_back({name, id, part.key, static_cast<std::size_t>(place), is_always_loaded,
                        is_for_apps_alone(part.content.view())});
  view.first_tools.try_emplace(id, position);
  if (is_always_loaded)
    view.always_loaded.push_back(position);
  return position;
}

/// Routes `part`, and returns its definition as this view lists it.
std::optional<std::string> publish(catalog_view& view, family which, const route& server,
                                   const component& part) {
  const auto definition = part.content.view();
  const auto upstream = raw::find(definition, terms[which].key);
  auto way = server;
  way.upstream = part.content.slice(upstream);
  if (which == family::tools)
    if (auto mirrored = mirrored_parameters(definition))
      way.mirrored = std::move(*mirrored);
  auto& routes = view.routes[which];
  auto name = is_named(which) ? part.public_name : part.key;
  if (routes.contains(name))
    name = is_named(which) ? names::hashed_name(*server.server, part.key)
                           : names::alias_prefix(*server.server) + part.key;
  const auto [routed, is_new] = routes.emplace(name, std::move(way));
  if (!is_new)
    return std::nullopt;
  if (which == family::tools)
    routed->second.position = offer_tool(view, server, part, name);
  auto listed = name == part.key ? std::string{definition}
                                 : raw::replace(definition, upstream, raw::quote(name));
  return which == family::tools ? link_app(view, server, listed) : listed;
}

std::vector<std::string> publish_all(catalog_view& view, family which,
                                     const std::vector<route>& servers) {
  std::vector<std::string> definitions;
  for (const auto& server : servers) {
    for (const auto& part : server.listed->components[which]) {
      const bool is_held = part.lifecycle == component_lifecycle::held;
      if (part.lifecycle != component_lifecycle::served && !is_held)
        continue;
      const bool is_allowed =
          view.servers.contains(server.server->id) &&
          (server.listed->traits.awaits_login ? !view.rights.forbids(*server.server, which, part)
                                              : view.rights.allows(*server.server, which, part));
      if (is_allowed && !is_held) {
        if (auto definition = publish(view, which, server, part))
          definitions.push_back(std::move(*definition));
      } else if (is_named(which)) {
        view.withheld.emplace(part.public_name,
                              is_allowed ? withholding::quarantined : withholding::denied);
      }
    }
  }
  return definitions;
}

/// An app calls its server's tools by the names that it knows. Those lead there too, unlisted,
/// where no other app has the same.
void route_names_known_to_apps(catalog_view& view) {
  std::set<std::string_view> with_apps;
  for (const auto& [id, server] : view.servers)
    for (const auto& part : server.listed->components[family::tools])
      if (!app_uris(part.content.view()).empty())
        with_apps.insert(id);
  std::multimap<std::string, route> bare;
  for (const auto& [name, way] : view.routes[family::tools])
    if (with_apps.contains(way.server->id))
      bare.emplace(raw::text(way.upstream.view()), way);
  for (const auto& [name, way] : bare)
    if (bare.count(name) == 1)
      view.routes[family::tools].emplace(name, way);
}

/// Unlisted, a login tool goes on working, for a client with an old list or a user with a new
/// account.
void route_login_tools(catalog_view& view, const snapshot& catalog) {
  for (const auto& [id, server] : view.servers)
    if (const auto common = catalog.find_listing({id, ""}); common && common->traits.awaits_login)
      for (const auto& tool : common->components[family::tools])
        if (!view.rights.forbids(*server.server, family::tools, tool))
          view.routes[family::tools].emplace(
              tool.public_name, route{server.server, common, bytes{raw::quote(tool.key)}});
}

void rank_templates(catalog_view& view) {
  for (const auto& [pattern, way] : view.routes[family::templates])
    view.templates.push_back(pattern);
  std::ranges::sort(view.templates, std::greater{}, [](const std::string& pattern) {
    return std::pair{uri_template::literal_length(pattern), std::string_view{pattern}};
  });
}

/// Returns whether it changed any.
bool drop_modern_output_schemas(std::vector<std::string>& tools) {
  bool changed = false;
  for (auto& tool : tools) {
    if (const auto schema = raw::find(tool, "outputSchema");
        !schema.empty() && !is_object_schema(schema)) {
      tool = raw::without(tool, "outputSchema");
      changed = true;
    }
  }
  return changed;
}

void render_tools(catalog_view& view, std::vector<std::string> definitions) {
  const auto modern = render(definitions);
  const auto legacy = drop_modern_output_schemas(definitions) ? render(definitions) : modern;
  view.lists[family::tools] = modern.list;
  view.legacy_tools = legacy.list;
  for (std::size_t position = 0; position < modern.parts.size(); ++position) {
    view.tools[position].definition = modern.parts[position];
    view.tools[position].legacy_definition = legacy.parts[position];
  }
}

} // namespace

std::vector<listing_key> select_listings(const snapshot& catalog, const audience& who) {
  auto servers = servers_offered(catalog, who.place);
  // Where two servers list one URI, the one that was there first keeps it.
  std::ranges::stable_sort(servers, {}, [](const auto& server) { return server->arrival; });
  std::vector<listing_key> selection;
  for (const auto& server : servers) {
    listing_key key{server->id, ""};
    // Most servers have no private listing, and a key costs a hash.
    if (const auto next = catalog.listings.upper_bound(key);
        next != catalog.listings.end() && next->first.server == server->id)
      key.scope = isolation_key(*server, who);
    while (!key.scope.empty() && !catalog.listings.contains(key))
      key = key.wider();
    selection.push_back(std::move(key));
  }
  return selection;
}

snapshot_ptr varying_part(const snapshot& catalog) {
  snapshot part;
  for (const auto& [id, server] : catalog.servers)
    if (!server->entry.workspace.empty())
      part.servers.emplace(id, server);
  for (const auto& [key, listed] : catalog.listings) {
    if (key.scope.empty())
      continue;
    part.servers.emplace(key.server, catalog.servers.at(key.server));
    part.listings.emplace(key, listed);
  }
  return std::make_shared<const snapshot>(std::move(part));
}

catalog_view_ptr build_view(const snapshot& catalog, const std::vector<listing_key>& selection,
                            const access& rights) {
  auto view = std::make_shared<catalog_view>();
  view->stamp = catalog.stamp;
  view->rights = rights;
  view->damage = damage_of(catalog);
  if (view->damage && rights.role() != control_role::administers)
    view->damage->message = "The stored catalog is damaged, and an admin must repair it";
  if (view->damage)
    return view;
  std::vector<route> servers;
  static const auto unread = std::make_shared<const listing>();
  std::size_t with_resources = 0;
  for (const auto& key : selection) {
    const auto listed = catalog.listings.find(key);
    const route server{catalog.servers.at(key.server),
                       listed == catalog.listings.end() ? unread : listed->second};
    servers.push_back(server);
    if (!rights.shows(*server.server, server.listed.get()))
      continue;
    view->servers.emplace(key.server, server);
    if (server.listed == unread || server.listed->traits.awaits_login)
      view->unlisted.push_back(key.server);
    view->aliases.emplace(names::alias_prefix(*server.server), key.server);
    if (server.listed->traits.offers[family::resources])
      view->sole_resource_server = ++with_resources == 1 ? key.server : "";
  }
  view->instructions = gather_instructions(*view);
  view->search_instructions = instructions_for_search(*view);
  // Tools come last, since where their apps' URIs lead depends on all else.
  for (const auto which : {family::resources, family::templates, family::prompts})
    view->lists[which] = render(publish_all(*view, which, servers)).list;
  rank_templates(*view);
  render_tools(*view, publish_all(*view, family::tools, servers));
  route_login_tools(*view, catalog);
  route_names_known_to_apps(*view);
  return view;
}

} // namespace fleetgate
