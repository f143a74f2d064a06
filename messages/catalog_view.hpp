#pragma once

#include "messages/access.hpp"
#include "messages/catalog.hpp"

#include <boost/describe.hpp>

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

namespace fleetgate {

/// An argument that a tool wants repeated in an `Mcp-Param-*` header.
struct mirrored_parameter {
  std::string header;
  /// The keys that lead to it from `arguments`.
  std::vector<std::string> path;
};
BOOST_DESCRIBE_STRUCT(mirrored_parameter, (), (header, path))

/// Where a public name or URI leads.
struct route {
  registration_ptr server;
  /// The server's listing in this view. Never null.
  listing_ptr listed;
  /// The name or URI at the server, as a JSON string in the server's own spelling.
  bytes upstream;
  std::vector<mirrored_parameter> mirrored;
  /// Where a listed tool stands among the view's.
  std::optional<std::size_t> position;
};
BOOST_DESCRIBE_STRUCT(route, (), (server, listed, upstream, mirrored, position))

/// A tool in a view's whole list.
struct offered_tool {
  std::string name;
  /// Its server's id, its name there, and its index in that server's listing.
  std::string server;
  std::string key;
  std::size_t place = 0;
  bool is_always_loaded = false;
  /// A client keeps such a tool from its model, and so must the meta-tools.
  bool is_for_apps_alone = false;
  /// Parts of the two rendered lists.
  bytes definition;
  bytes legacy_definition;
};
BOOST_DESCRIBE_STRUCT(offered_tool, (),
                      (name, server, key, place, is_always_loaded, is_for_apps_alone, definition,
                       legacy_definition))

/// One family's list, ready to send.
struct rendered_list {
  /// Each is the inside of a JSON array. There is at least one.
  std::vector<bytes> pages;
  /// Changes exactly when the list does.
  std::string version;
};
BOOST_DESCRIBE_STRUCT(rendered_list, (), (pages, version))

/// Why a tool or prompt that a server lists has no route.
enum class withholding : std::uint8_t { denied, quarantined };
BOOST_DESCRIBE_ENUM(withholding, denied, quarantined)

/// What one audience sees of one generation. Sessions that see the same share one view.
struct catalog_view {
  generation_stamp stamp;
  std::optional<failure> damage;
  /// For the URIs that no list shows. All else here has passed it.
  access rights;
  /// By public name. Only the audit log tells a denied one from one that does not exist.
  std::unordered_map<std::string, withholding> withheld;
  /// By id.
  std::map<std::string, route> servers;
  /// From each server's alias prefix to its id.
  std::map<std::string, std::string, std::less<>> aliases;
  /// The server that gets a URI which leads nowhere, if it alone offers resources.
  std::string sole_resource_server;
  /// All the servers' instructions, each under its name.
  std::string instructions;
  /// What a client that searches gets in their place.
  std::string search_instructions;
  /// By public name, URI or URI template.
  by_family<std::unordered_map<std::string, route>> routes;
  /// The keys of the templates' routes, the most specific first.
  std::vector<std::string> templates;
  by_family<rendered_list> lists;
  /// Legacy clients drop all tools over one output schema that is not of an object, so this list
  /// leaves such schemas out.
  rendered_list legacy_tools;
  /// In the list's order, in which each server's stand together.
  std::vector<offered_tool> tools;
  /// The position of each server's first.
  std::map<std::string, std::size_t> first_tools;
  std::vector<std::size_t> always_loaded;
  /// The servers that were never read, or await a login, so that a search cannot know their tools.
  std::vector<std::string> unlisted;

  /// Null if there is none.
  [[nodiscard]] const offered_tool* find_tool(const std::string& name) const;
  [[nodiscard]] std::span<const offered_tool> tools_of(const std::string& server) const;
};
BOOST_DESCRIBE_STRUCT(catalog_view, (),
                      (stamp, damage, rights, withheld, servers, aliases, sole_resource_server,
                       instructions, search_instructions, routes, templates, lists, legacy_tools,
                       tools, first_tools, always_loaded, unlisted))

using catalog_view_ptr = std::shared_ptr<const catalog_view>;

} // namespace fleetgate
