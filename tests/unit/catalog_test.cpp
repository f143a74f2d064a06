#include "actors/generation/candidate.hpp"
#include "actors/generation/definitions.hpp"
#include "actors/generation/view_builder.hpp"
#include "actors/session/answers.hpp"
#include "actors/session/routing.hpp"
#include "actors/supervisor/edits.hpp"
#include "tests/unit/virtual_node.hpp"

#include <fmt/format.h>

#include <regex>

namespace fleetgate::testing {
namespace {

using texts = std::vector<std::string>;

std::string tool_named(std::string_view name, std::string_view more = {}) {
  return fmt::format(R"({{"name":"{}","inputSchema":{{"type":"object"}}{}}})", name, more);
}

rpc_message_ptr request(std::string_view method, std::string_view params) {
  return *rpc_message::parse(
      fmt::format(R"({{"jsonrpc":"2.0","id":1,"method":"{}","params":{}}})", method, params));
}

/// Builds generations without actors.
struct catalog_fixture {
  snapshot_ptr catalog = std::make_shared<const snapshot>();

  std::vector<import_outcome> import(const import_servers& order) {
    blueprint plan{catalog, *catalog, {}, catalog->stamp.number + 1};
    auto outcomes = edits::import(plan.draft, order, plan.number);
    catalog = build_candidate(std::move(plan));
    return outcomes;
  }

  void list(const std::string& server, family which, const texts& definitions) {
    listing_change change{catalog->servers.at(server)->revision};
    change.lists.pages[which] = {bytes{fmt::format("[{}]", fmt::join(definitions, ","))}};
    catalog = build_candidate({catalog, *catalog, {{{server}, change}}, catalog->stamp.number + 1});
  }

  void add(const server_entry& entry, const texts& tools = {}) {
    REQUIRE(import({"fleet.json", {entry}}).at(0).action != import_action::refused);
    list(server_id(entry.name, entry.workspace), family::tools, tools);
  }

  [[nodiscard]] catalog_view_ptr view(workspace place = {}) const {
    return build_view(*catalog,
                      select_listings(*catalog, {caller_named("owner"), std::move(place)}),
                      access::of({}, caller_named("owner")));
  }

  [[nodiscard]] texts listed(family which = family::tools) const {
    const auto page = fmt::format("[{}]", view()->lists[which].pages.at(0).view());
    texts keys;
    for (const auto definition : raw::elements(page))
      keys.push_back(raw::text(raw::find(definition, terms[which].key)));
    return keys;
  }

  /// "SERVER TARGET".
  [[nodiscard]] std::string routed(const rpc_message_ptr& message, workspace place = {}) const {
    const auto seen = view(std::move(place));
    const auto found = find_destination(*seen, message);
    return found ? fmt::format("{} {}", found->way->server->id, found->target.view()) : "nowhere";
  }

  [[nodiscard]] std::string tool_route(std::string_view name, workspace place = {}) const {
    return routed(request("tools/call", fmt::format(R"({{"name":"{}"}})", name)), std::move(place));
  }

  [[nodiscard]] std::string uri_route(std::string_view uri) const {
    return routed(request("resources/read", fmt::format(R"({{"uri":"{}"}})", uri)));
  }
};

TEST_CASE_FIXTURE(catalog_fixture, "awkward names become valid, distinct and callable") {
  const texts upstream{
      std::string(60, 'a') + "1", std::string(60, 'a') + "2", "a.b", "a b", "a_b", "搜索", "读取"};
  texts tools;
  for (const auto& name : upstream)
    tools.push_back(tool_named(name));
  const texts servers{"a very long name for a server, indeed", "文件", "my.server", "my server"};
  for (const auto& server : servers)
    add(virtual_node::entry(server), tools);

  const auto names = listed();
  REQUIRE(names.size() == servers.size() * upstream.size());
  for (std::size_t index = 0; index < names.size(); ++index) {
    CHECK(std::regex_match(names[index], std::regex{"[A-Za-z0-9_-]{1,48}"}));
    CHECK(tool_route(names[index]) == fmt::format(R"({} "{}")", servers[index / upstream.size()],
                                                  upstream[index % upstream.size()]));
  }
}

TEST_CASE_FIXTURE(catalog_fixture, "a name stays with the tool that had it first") {
  add(virtual_node::entry("old", {.prefix = ""}), {tool_named("x.y")});
  add(virtual_node::entry("new", {.prefix = ""}), {tool_named("search")});
  list("old", family::tools, {tool_named("search")});
  CHECK(tool_route("search") == R"(new "search")");
  const auto hashed = listed().at(0);
  CHECK(tool_route(hashed) == R"(old "search")");

  list("new", family::tools, {});
  list("old", family::tools, {tool_named("search"), tool_named("x.y")});
  CHECK(listed() == texts{hashed, "x.y"});
}

TEST_CASE_FIXTURE(catalog_fixture, "a removed server's prefix is not handed to another") {
  add(virtual_node::entry("my.server"));
  import({"fleet.json", {virtual_node::entry("my server")}, true});
  REQUIRE(catalog->servers.size() == 1);
  CHECK(catalog->servers.at("my server")->prefix != "my_server");
}

TEST_CASE_FIXTURE(catalog_fixture, "of two files that declare a server, the first can change it") {
  const auto changed = virtual_node::entry("a", {.description = "new"});
  for (const auto* file : {"first.json", "second.json"})
    import({file, {virtual_node::entry("a")}});
  CHECK(import({"second.json", {changed}}).at(0).action == import_action::refused);
  CHECK(import({"first.json", {changed}}).at(0).action == import_action::updated);
  CHECK(import({"second.json", {changed}}).at(0).action == import_action::unchanged);
}

TEST_CASE_FIXTURE(catalog_fixture, "a tool that its entry disables is gone before any probe") {
  add(virtual_node::entry("a"), {tool_named("read"), tool_named("erase")});
  import({"fleet.json", {virtual_node::entry("a", {.disabled_tools = {"erase"}})}});
  CHECK(listed() == texts{"a__read"});
  CHECK(tool_route("a__erase") == "nowhere");
}

TEST_CASE_FIXTURE(catalog_fixture, "a project's server is offered below its directory alone") {
  for (const auto* project : {"", "/one", "/two"}) {
    auto entry = virtual_node::entry("db");
    entry.workspace = project;
    add(entry, {tool_named("query")});
  }
  CHECK(tool_route("db__query", {"/one/src"}) == R"(db@/one "query")");
  CHECK(tool_route("db__query", {"", {"file:///tw%6f/"}}) == R"(db@/two "query")");
  CHECK(tool_route("db__query", {"/one-more"}) == R"(db "query")");
  CHECK(tool_route("db__query", {"", {"file:///one/../other"}}) == R"(db "query")");
}

TEST_CASE_FIXTURE(catalog_fixture, "only a URI that would lead to another server gets an alias") {
  for (const auto* server : {"first", "second"}) {
    add(virtual_node::entry(server));
    list(server, family::resources, {R"({"name":"n","uri":"memory://graph"})"});
    list(server, family::templates, {R"({"name":"n","uriTemplate":"note://{id}/text"})"});
  }
  list("second", family::templates,
       {R"({"name":"n","uriTemplate":"note://{id}/text"})",
        R"({"name":"n","uriTemplate":"note://special/{id}/text"})"});
  const auto uris = listed(family::resources);
  CHECK(uris.at(0) == "memory://graph");
  CHECK(uri_route(uris.at(0)) == R"(first "memory://graph")");
  CHECK(uri_route(uris.at(1)) == R"(second "memory://graph")");

  const auto aliased = listed(family::templates).at(1);
  CHECK(uri_route("note://7/text") == R"(first "note://7/text")");
  CHECK(uri_route(aliased.substr(0, aliased.find('{')) + "7/text") == R"(second "note://7/text")");
  CHECK(uri_route("note://special/7/text") == R"(second "note://special/7/text")");
  CHECK(uri_route("note://7") == "nowhere");
}

TEST_CASE_FIXTURE(catalog_fixture, "a long list comes in pages, all of one list") {
  texts tools;
  for (int number = 0; number < 9; ++number)
    tools.push_back(tool_named(fmt::format("t{}", number),
                               fmt::format(R"(,"description":"{}")", std::string(1'000'000, 'x'))));
  add(virtual_node::entry("a"), tools);
  const auto page = [&](std::string_view cursor) {
    const auto message = request("tools/list", fmt::format(R"({{"cursor":{}}})", cursor));
    return *rpc_message::parse(answers::list({{}, message}, *view(), family::tools).text.str());
  };
  texts cursors{"null"};
  std::size_t count = 0;
  while (!cursors.back().empty()) {
    const auto answer = page(cursors.back());
    count += raw::elements(answer->get("tools")).size();
    cursors.emplace_back(answer->get("nextCursor"));
  }
  CHECK(count == tools.size());
  CHECK(cursors.size() == 4);

  CHECK(page(R"("made up")")->error_code() == rpc_code::invalid_params);
  list("a", family::tools, {tool_named("other")});
  CHECK(raw::find(page(cursors.at(1))->get("data"), "code") == R"("catalog-generation-stale")");
}

TEST_CASE_FIXTURE(catalog_fixture,
                  "an output schema that legacy clients refuse is kept from them") {
  add(virtual_node::entry("a"), {tool_named("t", R"(,"outputSchema":{"type":"array"})")});
  CHECK(view()->legacy_tools.pages.at(0).view() == tool_named("a__t"));
  CHECK(view()->lists[family::tools].pages.at(0).view() ==
        tool_named("a__t", R"(,"outputSchema":{"type":"array"})"));
}

TEST_CASE("a definition that would make clients drop the list is named with its fault") {
  const auto fault = [](std::string_view definition) {
    return definition_fault(family::tools, definition).value_or("none");
  };
  const auto with_schema = [&](std::string_view members) {
    return fault(fmt::format(R"({{"name":"t","inputSchema":{{"type":"object",{}}}}})", members));
  };
  CHECK(fault("3") == "it is not an object");
  CHECK(fault(R"({"name":"t","inputSchema":"x"})") == R"("inputSchema" must be an object)");
  CHECK(fault(R"({"name":"t","inputSchema":{}})") == R"("type" in "inputSchema" must be "object")");
  CHECK(fault(tool_named("t", R"(,"description":null)")) == R"("description" must be a string)");
  CHECK(fault(tool_named("t", R"(,"n\u0061me":"u")")) == R"("name" occurs twice)");
  CHECK(with_schema(R"("properties":{"default":{"$ref":"#/$defs/gone"}})") ==
        R"("inputSchema" has a "$ref" that leads nowhere: #/$defs/gone)");
  CHECK(with_schema(R"("allOf":[{"$ref":"https://example.org/x"}])") != "none");

  CHECK(with_schema(R"("oneOf":[{"$ref":"#"},{"$ref":"#/oneOf/0"}],"x-unknown":1)") == "none");
  CHECK(with_schema(R"("$defs":{"a/b c":{}},"not":{"$ref":"#/$defs/a~1b%20c"})") == "none");
  CHECK(with_schema(R"("$defs":{"a":{"$anchor":"a"}},"not":{"$ref":"#a"})") == "none");
  CHECK(with_schema(R"("default":{"$ref":"data"},"properties":{"$ref":{}})") == "none");
}

} // namespace
} // namespace fleetgate::testing
