#include "adapters/server/rest_endpoint.hpp"

#include "adapters/http/mcp_headers.hpp"
#include "adapters/server/authenticator.hpp"
#include "adapters/server/graph_endpoint.hpp"
#include "adapters/server/rest_input.hpp"
#include "adapters/server/rest_output.hpp"
#include "adapters/system/files.hpp"
#include "messages/encoding.hpp"
#include "messages/link_messages.hpp"
#include "messages/meta_tool.hpp"
#include "messages/text.hpp"
#include "messages/wire/compose.hpp"
#include "messages/wire/json_reader.hpp"

#include <boost/json.hpp>
#include <boost/url/parse.hpp>
#include <boost/url/url_view.hpp>
#include <fmt/format.h>

#include <array>

namespace fleetgate {
namespace {

namespace json = boost::json;

using plan = rest_plan;

template <class Report>
plan report(control_command command) {
  return intent::any{intent::control{std::move(command), [](response& reply, const auto& answer) {
                                       reply.send_json(200,
                                                       rest::describe(std::get<Report>(answer)));
                                     }}};
}

template <class Report, class Command>
plan report(outcome<Command> command) {
  return command ? report<Report>(control_command{std::move(*command)}) : command.error();
}

plan report_catalog_as(control_command command, int status,
                       std::function<json::object(const snapshot&)> describe) {
  return intent::any{intent::control{
      std::move(command),
      [status, describe = std::move(describe)](response& reply, const auto& answer) {
        reply.send_json(status, describe(*std::get<catalog_report>(answer).catalog));
      }}};
}

// -- Tools, through a session like any client's ---------------------------------------------------

std::optional<failure> failure_in(std::string_view text) {
  json::error_code none;
  return failure_from_json(json::parse(text, none));
}

/// Gives the whole result, or the structured part of one.
template <bool IsWhole>
void present_result(response& reply, const splice& text) {
  const auto parsed = rpc_message::parse(text.str());
  if (!parsed)
    return reply.send_problem(malformed_answer(parsed.error()));
  const auto& answer = *parsed;
  if (answer->kind() == rpc_message::type::error)
    return reply.send_problem(
        failure_in(answer->get("data"))
            .value_or(failure{failure_code::child_error,
                              fmt::format("The server answered with error {}: {}",
                                          answer->error_code(), raw::text(answer->get("message"))),
                              false, true}));
  if (const auto problem = failure_in(answer->get_meta(meta_key::failure)))
    return reply.send_problem(*problem);
  reply.send(200, http::json_type,
             splice{}.share(answer, IsWhole ? answer->body() : answer->get("structuredContent")));
}

/// `members` begin the request's parameters, and end in a comma if there are any.
plan converse(const rest_call& call, rpc_method method, std::string_view members,
              tool_mode tools = tool_mode::all) {
  const auto params =
      fmt::format(R"({{{}"_meta":{}}})", members, json::serialize(compose::own_request_meta()));
  auto request = rpc_message::parse(compose::request(1, method, params).str());
  if (!request)
    return failure{failure_code::invalid_input, request.error().reason};
  return intent::any{
      intent::converse{{.directory = call.directory},
                       from_client{.message = std::move(*request), .tools = tools},
                       false,
                       tools == tool_mode::all ? present_result<true> : present_result<false>}};
}

plan find_tools(const rest_call& call) {
  json::object arguments{{"query", call.parameter("query")}};
  if (const auto limit = call.parameter("limit"); !limit.empty()) {
    const auto number = to_number<std::uint64_t>(limit);
    arguments["limit"] = number ? json::value(*number) : json::value(limit);
  }
  return converse(call, rpc_method::tools_call,
                  fmt::format(R"("name":"{}","arguments":{},)", to_string(meta_tool::find),
                              json::serialize(arguments)),
                  tool_mode::search);
}

plan list_tools(const rest_call& call) {
  if (call.query.contains("query"))
    return find_tools(call);
  const auto cursor = call.parameter("cursor");
  return converse(call, rpc_method::tools_list,
                  cursor.empty() ? "" : fmt::format(R"("cursor":{},)", raw::quote(cursor)));
}

plan call_tool(const rest_call& call) {
  raw::reader arguments{call.body.empty() ? std::string_view{"{}"} : call.body};
  const auto object = arguments.value();
  if (!arguments.finish())
    return failure{
        failure_code::invalid_input,
        fmt::format("The arguments are not valid JSON, at byte {}", arguments.fault_offset())};
  if (!raw::is_object(object))
    return failure{failure_code::invalid_input, "The arguments must be a JSON object"};
  return converse(call, rpc_method::tools_call,
                  fmt::format(R"("name":{},"arguments":{},)", raw::quote(call.name), object));
}

// -- The fleet ------------------------------------------------------------------------------------

plan add_server(outcome<import_servers> order) {
  if (!order)
    return order.error();
  return intent::any{
      intent::control{std::move(*order), [](response& reply, const auto& answer) {
                        const auto& imported = std::get<import_report>(answer);
                        if (const auto& outcome = imported.outcomes.front(); outcome.problem)
                          reply.send_problem(*outcome.problem);
                        else
                          reply.send_json(outcome.action == import_action::added ? 201 : 200,
                                          rest::describe(imported));
                      }}};
}

plan export_fleet(const rest_call& call) {
  const auto shown = call.parameter("secrets") == "true" ? secrets::revealed : secrets::hidden;
  return report_catalog_as(
      report_catalog{shown == secrets::revealed ? "export with secrets" : "export"}, 200,
      [shown](const snapshot& catalog) { return rest::export_fleet(catalog, shown); });
}

plan make_token(const rest_call& call) {
  auto record = rest::read_token(call.body);
  if (!record)
    return record.error();
  const auto token = authenticator::mint_token();
  record->digest = sha256(token.reveal());
  return report_catalog_as(create_token{*record}, 201, [token, record = *record](const snapshot&) {
    auto described = rest::describe(record);
    described["token"] = token.reveal();
    return described;
  });
}

plan stop(const rest_call& call) {
  // If it cannot be written, the node must stop all the same.
  static_cast<void>(write_private(call.files.stop_marker(), ""));
  return report_catalog_as(stop_node{}, 202,
                           [](const snapshot& catalog) { return rest::describe(catalog.stamp); });
}

template <login_action Action>
plan manage_login(const rest_call& call) {
  return report<login_report>(
      manage_logins{Action, {call.name, call.directory}, call.parameter("principal")});
}

// -- Inspection -----------------------------------------------------------------------------------

/// No text is no news.
std::vector<stream_event> as_events(std::string text) {
  if (text.empty())
    return {};
  return {{"message", {}, bytes{std::move(text)}}};
}

plan show_log(const rest_call& call) {
  const auto after = call.parameter("after");
  const report_log order{{call.name, call.directory}, to_number<std::uint64_t>(after)};
  if (!after.empty() && !order.after)
    return failure{failure_code::invalid_input,
                   R"("after" must be the "next" of an earlier answer)"};
  if (call.parameter("follow") != "true")
    return report<log_report>(order);
  return intent::any{intent::follow{
      order, [](const control_report& answer, control_command& next) {
        const auto& log = std::get<log_report>(answer);
        std::get<report_log>(next).after = log.next;
        return as_events(log.lines.empty() ? "" : json::serialize(rest::describe(log)));
      }}};
}

plan show_actors(const rest_call& call) {
  if (call.parameter("watch") != "true")
    return report<actor_report>(report_actors{call.name});
  return intent::any{intent::follow{report_actors{call.name},
                                    [](const control_report& answer, control_command&) {
                                      return as_events(json::serialize(
                                          rest::describe(std::get<actor_report>(answer))));
                                    },
                                    limits::watch_interval}};
}

plan show_audit(const rest_call& call) {
  const auto query = rest::read_audit_query(call.query);
  if (!query)
    return query.error();
  if (call.parameter("follow") != "true")
    return intent::any{intent::control{
        report_audit{*query}, [](response& reply, const auto& answer) {
          reply.add_header("Cache-Control", "no-store");
          reply.send(200, http::json_type, splice{rest::describe(std::get<audit_report>(answer))});
        }}};
  return intent::any{intent::follow{report_audit{*query},
                                    [](const control_report& answer, control_command& next) {
                                      const auto& page = std::get<audit_report>(answer);
                                      auto& wanted = std::get<report_audit>(next).query;
                                      wanted.after = page.next;
                                      wanted.limit = limits::largest_audit_page;
                                      return as_events(page.records.empty() ? ""
                                                                            : rest::describe(page));
                                    },
                                    limits::audit_pause}};
}

// -- Routes ---------------------------------------------------------------------------------------

plan list_routes(const rest_call& call);

struct route_entry {
  std::string_view method;
  std::string_view path;
  /// So that a refusal comes before the body is read. The supervisor decides for itself.
  control_role least_role;
  plan (*read)(const rest_call&);
  /// Such a route takes the connection for good, and so could not end with a token.
  bool needs_owner = false;
};

using call = const rest_call&;
using enum control_role;

template <graph_question Question>
plan ask_graph(call asked) {
  return rest::ask_graph(asked, Question);
}

constexpr auto routes = std::to_array<route_entry>({
    {"GET", "routes", views, list_routes},
    {"GET", "servers", views, [](call) { return report<fleet_report>(report_fleet{}); }},
    {"POST", "servers", operates,
     [](call asked) { return add_server(rest::read_addition(asked.body)); }},
    {"DELETE", "servers/*", administers,
     [](call asked) {
       return report<import_report>(remove_server{{asked.name, asked.directory}});
     }},
    {"GET", "servers/*/log", operates, show_log},
    {"POST", "servers/*/restart", operates,
     [](call asked) {
       return report<refresh_report>(restart_server{{asked.name, asked.directory}});
     }},
    {"POST", "servers/*/approve", administers,
     [](call asked) {
       return report<approval_report>(
           rest::read_approval(asked.body, {asked.name, asked.directory}));
     }},
    {"PUT", "registrations/*", none,
     [](call asked) {
       return add_server(rest::read_registration(asked.body, asked.name, asked.caller));
     }},
    {"DELETE", "registrations/*", none,
     [](call asked) {
       return report<import_report>(
           remove_server{{asked.name}, lease_source(asked.caller.principal())});
     }},
    {"GET", "logins", none, manage_login<login_action::list>},
    {"POST", "logins/*", none, manage_login<login_action::begin>},
    {"GET", "logins/*", none, manage_login<login_action::await>},
    {"PUT", "logins/*", none,
     [](call asked) {
       return report<login_report>(rest::read_secrets(asked.body, {asked.name, asked.directory}));
     }},
    {"DELETE", "logins/*", none, manage_login<login_action::end>},
    {"GET", "actors", administers, show_actors},
    {"GET", "actors/*", administers, show_actors},
    {"GET", "audit", administers, show_audit},
    {"POST", "import", administers,
     [](call asked) { return report<import_report>(rest::read_import(asked.body)); }},
    {"GET", "export", administers, export_fleet},
    {"POST", "refresh", operates,
     [](call asked) {
       return report<refresh_report>(rest::read_refresh(asked.body, asked.directory));
     }},
    {"GET", "tools", views, list_tools},
    {"POST", "tools/*", views, call_tool},
    {"GET", "profiles", administers,
     [](call) {
       return report_catalog_as(report_catalog{"profiles"}, 200, rest::describe_profiles);
     }},
    {"GET", "tokens", administers,
     [](call) {
       return report_catalog_as(report_catalog{"token list"}, 200, rest::describe_tokens);
     }},
    {"POST", "tokens", administers, make_token},
    {"DELETE", "tokens/*", administers,
     [](call asked) {
       return report_catalog_as(revoke_token{asked.name}, 200, rest::describe_tokens);
     }},
    {"GET", "graph", views, ask_graph<graph_question::nodes>},
    {"GET", "graph/nodes/*/neighbors", views, ask_graph<graph_question::neighbors>},
    {"GET", "graph/nodes/*/blast-radius", views, ask_graph<graph_question::blast_radius>},
    {"GET", "graph/path", views, ask_graph<graph_question::path>},
    {"GET", "graph/diff", views, ask_graph<graph_question::diff>},
    {"GET", "graph/stream", views, ask_graph<graph_question::stream>},
    {"PUT", "graph/regions/*", administers, rest::put_region},
    {"DELETE", "graph/regions/*", administers, rest::delete_region},
    {"POST", "stop", administers, stop},
    {"POST", "trace", administers,
     [](call asked) { return plan{intent::record{asked.parameter("payloads") == "true"}}; }, true},
    {"POST", "attach", administers,
     [](call asked) {
       return plan{intent::attach{asked.directory, asked.parameter("profile"),
                                  parse_tool_mode(asked.parameter("tools"))}};
     },
     true},
});

std::string_view needs_of(const route_entry& entry) {
  return entry.needs_owner ? owner_principal : to_string(entry.least_role);
}

plan list_routes(const rest_call& /*call*/) {
  return intent::any{intent::control{
      report_readiness{}, [](response& reply, const auto&) {
        json::array listed;
        for (const auto& entry : routes)
          listed.push_back(json::object{
              {"method", entry.method},
              {"path",
               fmt::format("{}/{}", entry.path.starts_with("graph") ? "" : "/api", entry.path)},
              {"needs", needs_of(entry)}});
        reply.send_json(200, json::object{{"routes", std::move(listed)}});
      }}};
}

/// A directory chooses where a local server starts, and what `${workspaceFolder}` opens to it.
std::optional<intent::forbidden> bar(const route_entry& entry, const rest_call& asked,
                                     const proof& proved) {
  if (entry.needs_owner && !asked.caller.is_owner())
    return intent::forbidden{"Only the owner's token may do this"};
  if (proved.role < entry.least_role)
    return intent::forbidden{fmt::format("This needs the role {}", needs_of(entry))};
  if (!asked.directory.empty() && proved.role != administers)
    return intent::forbidden{R"(Only an admin may name a "directory")"};
  return std::nullopt;
}

} // namespace

intent::any read_rest_request(const http::head& request, const std::string& body,
                              const data_directory& files, const proof& proved, response& reply) {
  const auto refuse = [&](const failure& problem, int status = 0) {
    reply.send_problem(status != 0 ? status : status_for(problem.code), problem);
    return intent::answered{};
  };
  const auto url = boost::urls::parse_origin_form(request.target);
  if (!url)
    return refuse({failure_code::invalid_input, "Percent-encode the path and the query"});
  rest_call asked{.query = url->params(),
                  .head = request,
                  .body = body,
                  .files = files,
                  .caller = proved.caller.value()};
  std::vector<std::string> segments{url->segments().begin(), url->segments().end()};
  if (segments.front() == "api")
    segments.erase(segments.begin());
  if (const std::size_t place = segments.front() == "graph" ? 2 : 1; segments.size() > place)
    asked.name = std::exchange(segments[place], std::string(1, '*'));
  const auto path = fmt::to_string(fmt::join(segments, "/"));
  auto directory = rest::read_directory(asked.parameter("directory"));
  if (!directory)
    return refuse(directory.error());
  asked.directory = std::move(*directory);

  std::vector<std::string_view> allowed;
  for (const auto& entry : routes) {
    if (entry.path == path && entry.method == request.method) {
      if (auto barred = bar(entry, asked, proved))
        return std::move(*barred);
      auto planned = entry.read(asked);
      return planned ? std::move(*planned) : refuse(planned.error());
    }
    if (entry.path == path)
      allowed.push_back(entry.method);
  }
  if (allowed.empty())
    return refuse({failure_code::not_found, "There is no such route"});
  const auto methods = fmt::to_string(fmt::join(allowed, ", "));
  reply.add_header("Allow", methods);
  return refuse({failure_code::invalid_input, "This route takes " + methods}, 405);
}

intent::control ask_readiness() {
  return {report_readiness{}, [](response& reply, const control_report& answer) {
            const bool ready = std::get<readiness_report>(answer).ready;
            reply.send_json(ready ? 200 : 503, json::object{{"ready", ready}});
          }};
}

} // namespace fleetgate
