#include "adapters/server/mcp_endpoint.hpp"

#include "adapters/http/mcp_headers.hpp"
#include "messages/text.hpp"
#include "messages/wire/compose.hpp"

#include <boost/url/parse.hpp>
#include <boost/url/url_view.hpp>
#include <fmt/format.h>

#include <algorithm>

namespace fleetgate {
namespace {

using session_kind = intent::session_choice::kind;

intent::answered reject(response& reply, const splice& error) {
  reply.send(400, http::json_type, error);
  return {};
}

/// The first header that does not repeat the body, as the modern era demands. A proxy that routes
/// by headers must see the request that is served.
std::string_view mismatched_header(const http::head& request, const rpc_message& message) {
  const auto repeats = [](std::string_view header, std::string_view value) {
    return !header.empty() && raw::says(value, header);
  };
  if (!repeats(request.get(http::version_header), message.get_meta(meta_key::version)))
    return http::version_header;
  if (!repeats(request.get(http::method_header), message.method_value()))
    return http::method_header;
  if (!has_name_header(message.method()))
    return {};
  const auto target = message.get(target_key(message.method()));
  if (raw::is_string(target) &&
      http::decode_value(request.get(http::name_header)) != raw::text(target))
    return http::name_header;
  return {};
}

/// Nothing if one is malformed.
std::optional<std::vector<parameter_header>> parameter_headers_of(const http::head& request) {
  std::vector<parameter_header> headers;
  for (const auto& [name, value] : request.all_after(http::parameter_prefix)) {
    auto decoded = http::decode_value(value);
    if (!decoded || std::ranges::any_of(value, [](unsigned char byte) { return byte > '~'; }))
      return std::nullopt;
    headers.push_back({std::string{name}, std::move(*decoded)});
  }
  return headers;
}

outcome<std::optional<tool_mode>> tool_mode_of(std::string_view target) {
  if (target.find('?') == std::string_view::npos)
    return std::nullopt;
  const auto url = boost::urls::parse_origin_form(target);
  if (!url)
    return failure{.message = "Percent-encode the query"};
  const auto given = url->params().find("tools");
  if (given == url->params().end())
    return std::nullopt;
  if (const auto mode = parse_tool_mode((*given).value))
    return mode;
  return failure{.message = fmt::format("In the URL, {}", tool_mode_advice)};
}

intent::any read_post(const http::head& request, std::string body, response& reply) {
  if (!request.has_content_type(http::json_type)) {
    refuse_mcp(reply, 415, {failure_code::invalid_input, "Send Content-Type: application/json"});
    return intent::answered{};
  }
  const auto accepted = request.get("accept");
  intent::converse order{.takes_events =
                             accepted.find(http::event_stream_type) != std::string_view::npos ||
                             accepted.find("*/*") != std::string_view::npos};
  const auto session = request.get(http::session_header);
  if (auto texts = split_batch(body); !texts.empty() && !session.empty()) {
    order.session = {session_kind::legacy, std::string{session}};
    order.message = batch_from_client{std::move(texts)};
    return order;
  }
  auto parsed = rpc_message::parse(std::move(body));
  if (!parsed)
    return reject(reply, compose::refusal(parsed.error()));
  const auto& message = **parsed;
  const auto tools = tool_mode_of(request.target);
  if (!tools)
    return reject(reply, compose::error(message.id(), rpc_code::invalid_request, tools.error()));
  auto& incoming = order.message.emplace<from_client>(
      from_client{.message = std::move(*parsed), .tools = *tools});
  const auto version = request.get(http::version_header);
  if (message.is_request() && raw::is_string(message.get_meta(meta_key::version))) {
    incoming.headers = parameter_headers_of(request);
    if (const auto header = incoming.headers ? mismatched_header(request, message) : "Mcp-Param-*";
        !header.empty())
      return reject(reply, compose::error(message.id(), rpc_code::header_mismatch,
                                          fmt::format("The header {} is missing, or differs from "
                                                      "the body",
                                                      header)));
  } else if (const auto named = parse_version(version);
             named && is_modern(*named) && message.is_request()) {
    return reject(reply, compose::missing_meta(message.id(), meta_key::version));
  } else if (message.is_request() && message.method() == rpc_method::initialize) {
    order.session.era = session_kind::new_legacy;
  } else if (!version.empty() && !parse_version(version)) {
    return reject(reply, compose::unsupported_version(message.id(), version));
  } else if (!session.empty()) {
    order.session = {session_kind::legacy, std::string{session}};
  }
  return order;
}

} // namespace

intent::any read_mcp_request(const http::head& request, std::string body, response& reply) {
  if (request.method == "POST")
    return read_post(request, std::move(body), reply);
  std::string session{request.get(http::session_header)};
  if (request.method == "GET" && !session.empty())
    return intent::converse{{session_kind::legacy, std::move(session)},
                            open_stream{.last_event = std::string{request.get("last-event-id")}},
                            true};
  if (request.method == "DELETE" && !session.empty())
    return intent::end_session{std::move(session)};
  reply.add_header("Allow", "POST");
  refuse_mcp(reply, 405,
             {failure_code::invalid_input, "Use POST; GET and DELETE need an Mcp-Session-Id"});
  return intent::answered{};
}

void refuse_mcp(response& reply, int status, const failure& problem, std::string_view id) {
  reply.send(status, http::json_type, compose::error(id, rpc_code::invalid_request, problem));
}

} // namespace fleetgate
