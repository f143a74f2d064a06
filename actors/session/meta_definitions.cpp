#include "actors/session/meta_definitions.hpp"

#include "messages/limits.hpp"

#include <boost/json.hpp>
#include <fmt/format.h>

namespace fleetgate {
namespace {

namespace json = boost::json;

json::object parameter(std::string_view type, std::string_view description) {
  json::object schema{{"type", type}, {"description", description}};
  if (type == "array")
    schema["items"] = {{"type", "string"}};
  return schema;
}

json::object define(meta_tool tool, std::string_view description, json::object parameters,
                    std::string_view required = {}) {
  json::object schema{{"type", "object"}, {"properties", std::move(parameters)}};
  if (!required.empty())
    schema["required"] = json::array{required};
  // Loading changes what a client is shown, and nothing in the world.
  const bool may_destroy = tool == meta_tool::call;
  return {{"name", to_string(tool)},
          {"description", description},
          {"inputSchema", std::move(schema)},
          {"annotations",
           {{"readOnlyHint", !may_destroy},
            {"destructiveHint", may_destroy},
            {"openWorldHint", delegates(tool)}}}};
}

json::object define_find() {
  auto limit = parameter("integer", fmt::format("How many; {} by default", limits::found_tools));
  limit["minimum"] = 1;
  limit["maximum"] = limits::most_found_tools;
  return define(
      meta_tool::find,
      "Search the many tools that are not listed here. Do so before you say that something "
      "cannot be done. Search for one action at a time: split a task into steps, and search for "
      "each. Name the action, its object and, if you know it, the service, as in \"create issue "
      "github\" or \"convert docx to pdf\". Leave out values such as paths and dates. If nothing "
      "fits, try other words. Gives each tool's name and input schema, the best first, ready for "
      "call_readonly_tool or call_tool.",
      {{"query", parameter("string", "One action, in a few words, or a tool's name")},
       {"limit", limit}},
      "query");
}

json::object define_call(meta_tool tool, std::string_view description) {
  auto arguments = parameter("object", "The tool's arguments, as its input schema has them");
  arguments["additionalProperties"] = true;
  return define(
      tool, description,
      {{"name", parameter("string", "The name that find_tools gave")},
       {"arguments", arguments},
       {"catalog_generation", parameter("integer", "Optional: refuse if this is no longer served")},
       {"snapshot_digest", parameter("string", "Optional: refuse if this is no longer served")}},
      "name");
}

json::array define_all() {
  const auto tools = parameter("array", "Names that find_tools gave");
  const auto servers = parameter("array", "Servers, for all their tools");
  const json::object of_fleet{{"server", parameter("string", "Only this server, in detail")},
                              {"cursor", parameter("string", "The next_cursor of the last page")}};
  return {
      define_find(),
      define_call(meta_tool::call, "Call any tool that find_tools gave. It need not be loaded. For "
                                   "one with readOnlyHint, prefer call_readonly_tool."),
      define_call(meta_tool::call_read_only,
                  "Call a tool whose annotations have readOnlyHint: true. Any other is refused."),
      define(meta_tool::load,
             fmt::format("Add tools that you will use often to your tool list, up to {}. Where the "
                         "list cannot change, this gives their definitions. call_tool works "
                         "without it.",
                         limits::loaded_tools),
             {{"tools", tools},
              {"servers", servers},
              {"once", parameter("boolean", "Unload each after its next call")},
              {"evict", parameter("boolean", "Make room by unloading the least recently used")}}),
      define(meta_tool::unload, "Take loaded tools off your tool list: all, if you name none.",
             {{"tools", tools}, {"servers", servers}}),
      define(meta_tool::catalog,
             "List the servers, with what each is for, or the tools of one server.", of_fleet),
      define(meta_tool::status, "Show which servers work, and why any has failed.", of_fleet)};
}

} // namespace

std::string_view meta_definitions() {
  static const auto all = json::serialize(define_all());
  return std::string_view{all}.substr(1, all.size() - 2);
}

std::span<const std::string> parameters_of(meta_tool tool) {
  static const auto all = [] {
    std::vector<std::vector<std::string>> lists;
    for (const auto& definition : define_all())
      for (auto& names = lists.emplace_back();
           const auto& member : definition.at_pointer("/inputSchema/properties").as_object())
        names.emplace_back(member.key());
    return lists;
  }();
  return all.at(static_cast<std::size_t>(tool));
}

} // namespace fleetgate
