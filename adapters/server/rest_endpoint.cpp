#include "adapters/server/rest_endpoint.hpp"

#include "adapters/http/mcp_headers.hpp"
#include "adapters/server/authenticator.hpp"
#include "adapters/server/graph_endpoint.hpp"
#include "adapters/server/rest_checks.hpp"
#include "adapters/server/rest_dashboard.hpp"
#include "adapters/server/rest_input.hpp"
#include "adapters/server/rest_output.hpp"
#include "adapters/server/rest_sessions.hpp"
#include "adapters/store/backup.hpp"
#include "adapters/system/files.hpp"
#include "messages/encoding.hpp"
#include "messages/text.hpp"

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

// -- The fleet ------------------------------------------------------------------------------------

plan list_servers(const rest_call& call) {
  if (call.parameter("tools") != "true")
    return report<fleet_report>(report_fleet{});
  return intent::any{intent::control{
      report_fleet{}, [role = call.proved.role](response& reply, const auto& answer) {
        reply.send_json(200, rest::describe_with_tools(std::get<fleet_report>(answer), role));
      }}};
}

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

plan back_up(const rest_call& /*call*/) {
  return intent::any{intent::control{make_backup{}, [](response& reply, const auto& answer) {
                                       reply.add_header("Cache-Control", "no-store");
                                       reply.send(
                                           200, "application/octet-stream",
                                           splice{std::get<backup_report>(answer).file.reveal()});
                                     }}};
}

plan restore(const rest_call& call) {
  return report<import_report>(
      restore_backup{secret{call.body}, secret{std::string{call.head.get(backup_key_header)}}});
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
  static_cast<void>(write_private(call.node.files.stop_marker(), ""));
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
  /// Such a route gives what could not end with a token: the connection for good, or a link.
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
    {"GET", "servers", views, list_servers},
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
    {"POST", "servers/*/examine", administers, rest::examine},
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
    {"POST", "uploads/*", administers, rest::import_upload},
    {"GET", "store", administers, rest::show_store},
    {"GET", "export", administers, export_fleet},
    {"GET", "backup", administers, back_up},
    {"POST", "restore", administers, restore, true},
    {"POST", "refresh", operates,
     [](call asked) {
       return report<refresh_report>(rest::read_refresh(asked.body, asked.directory));
     }},
    {"GET", "tools", views, rest::list_tools},
    {"POST", "tools/*", views, rest::call_tool},
    {"GET", "resources", views, rest::list_resources},
    {"GET", "templates", views, rest::list_templates},
    {"GET", "prompts", views, rest::list_prompts},
    {"POST", "prompts/*", views, rest::get_prompt},
    {"GET", "widgets", views, rest::list_widgets},
    {"POST", "widgets/*", views, rest::run_widget},
    {"PUT", "widgets/*", administers, rest::put_widget},
    {"DELETE", "widgets/*", administers, rest::delete_widget},
    {"GET", "me", none, rest::show_caller},
    {"POST", "sign-in", administers, rest::make_link, true},
    {"DELETE", "sign-in", none, rest::sign_out},
    {"GET", "stats", views, rest::show_stats},
    {"GET", "metrics", views, rest::show_metrics},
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
               fmt::format("{}/{}",
                           entry.path.starts_with("graph") || entry.path == "metrics" ? "" : "/api",
                           entry.path)},
              {"needs", needs_of(entry)}});
        reply.send_json(200, json::object{{"routes", std::move(listed)}});
      }}};
}

/// A directory chooses where a local server starts, and what `${workspaceFolder}` opens to it.
std::optional<intent::forbidden> bar(const route_entry& entry, const rest_call& asked,
                                     const proof& proved) {
  if (entry.needs_owner &&
      (!asked.caller.is_owner() || asked.head.get("authorization").starts_with(browser_scheme)))
    return intent::forbidden{"Only the owner's token may do this"};
  if (proved.role < entry.least_role)
    return intent::forbidden{fmt::format("This needs the role {}", needs_of(entry))};
  if (!asked.directory.empty() && proved.role != administers)
    return intent::forbidden{R"(Only an admin may name a "directory")"};
  return std::nullopt;
}

} // namespace

intent::any read_rest_request(const http::head& request, const std::string& body, gate& node,
                              const proof& proved, response& reply) {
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
                  .node = node,
                  .reply = reply,
                  .proved = proved,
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

intent::control ask_readiness(bool takes_tokens) {
  return {report_readiness{}, [takes_tokens](response& reply, const control_report& answer) {
            const bool ready = takes_tokens && std::get<readiness_report>(answer).ready;
            reply.send_json(ready ? 200 : 503, json::object{{"ready", ready}});
          }};
}

} // namespace fleetgate
