#include "adapters/server/rest_sessions.hpp"

#include "adapters/http/mcp_headers.hpp"
#include "adapters/server/response.hpp"
#include "messages/link_messages.hpp"
#include "messages/meta_tool.hpp"
#include "messages/text.hpp"
#include "messages/wire/compose.hpp"
#include "messages/wire/json_reader.hpp"

#include <boost/json.hpp>
#include <fmt/format.h>

namespace fleetgate::rest {
namespace {

namespace json = boost::json;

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
outcome<intent::converse> request_for(intent::session_choice session, rpc_method method,
                                      std::string_view members, tool_mode tools) {
  const auto params =
      fmt::format(R"({{{}"_meta":{}}})", members, json::serialize(compose::own_request_meta()));
  auto request = rpc_message::parse(compose::request(1, method, params).str());
  if (!request)
    return failure{failure_code::invalid_input, request.error().reason};
  return intent::converse{std::move(session),
                          from_client{.message = std::move(*request), .tools = tools}, false,
                          present_result<true>};
}

rest_plan converse(const rest_call& call, rpc_method method, std::string_view members,
                   tool_mode tools = tool_mode::all) {
  auto talk =
      request_for({.directory = call.directory, .is_agent = call.parameter("agent") != "false"},
                  method, members, tools);
  if (!talk)
    return talk.error();
  if (tools == tool_mode::search)
    talk->present = present_result<false>;
  return intent::any{std::move(*talk)};
}

std::string naming(std::string_view name, std::string_view arguments) {
  return fmt::format(R"("name":{},"arguments":{},)", raw::quote(name), arguments);
}

rest_plan find_tools(const rest_call& call) {
  json::object arguments{{"query", call.parameter("query")}};
  if (const auto limit = call.parameter("limit"); !limit.empty()) {
    const auto number = to_number<std::uint64_t>(limit);
    arguments["limit"] = number ? json::value(*number) : json::value(limit);
  }
  return converse(call, rpc_method::tools_call,
                  naming(to_string(meta_tool::find), json::serialize(arguments)),
                  tool_mode::search);
}

rest_plan list_page(const rest_call& call, family which) {
  const auto cursor = call.parameter("cursor");
  return converse(call, terms[which].list,
                  cursor.empty() ? "" : fmt::format(R"("cursor":{},)", raw::quote(cursor)));
}

rest_plan use_named(const rest_call& call, rpc_method method) {
  raw::reader arguments{call.body.empty() ? std::string_view{"{}"} : call.body};
  const auto object = arguments.value();
  if (!arguments.finish())
    return failure{
        failure_code::invalid_input,
        fmt::format("The arguments are not valid JSON, at byte {}", arguments.fault_offset())};
  if (!raw::is_object(object))
    return failure{failure_code::invalid_input, "The arguments must be a JSON object"};
  return converse(call, method, naming(call.name, object));
}

} // namespace

rest_plan list_tools(const rest_call& call) {
  return call.query.contains("query") ? find_tools(call) : list_page(call, family::tools);
}

rest_plan call_tool(const rest_call& call) {
  return use_named(call, rpc_method::tools_call);
}

rest_plan list_resources(const rest_call& call) {
  if (!call.query.contains("uri"))
    return list_page(call, family::resources);
  return converse(call, rpc_method::resources_read,
                  fmt::format(R"("uri":{},)", raw::quote(call.parameter("uri"))));
}

rest_plan list_templates(const rest_call& call) {
  return list_page(call, family::templates);
}

rest_plan list_prompts(const rest_call& call) {
  return list_page(call, family::prompts);
}

rest_plan get_prompt(const rest_call& call) {
  return use_named(call, rpc_method::prompts_get);
}

outcome<intent::converse> call_for(const widget_status& card, const std::string& directory) {
  const auto through = card.declared.is_allowed ? meta_tool::call : meta_tool::call_read_only;
  const auto inner = fmt::format(R"({{"name":{},"arguments":{}}})", raw::quote(card.public_name),
                                 card.declared.arguments);
  return request_for({.directory = directory, .is_agent = false}, rpc_method::tools_call,
                     naming(to_string(through), inner), tool_mode::search);
}

} // namespace fleetgate::rest
