#include "messages/wire/compose.hpp"

#include "messages/limits.hpp"
#include "messages/text.hpp"
#include "messages/version.hpp"

#include <boost/json/serialize.hpp>
#include <fmt/format.h>

#include <stdexcept>

namespace fleetgate::compose {
namespace {

splice open_envelope() {
  // Most messages fit, and so are written with one allocation.
  constexpr std::size_t usual_bytes = 496;
  splice out;
  out.reserve(usual_bytes);
  out << R"({"jsonrpc":"2.0")";
  return out;
}

} // namespace

splice open_request(std::uint64_t id, rpc_method method) {
  auto out = open_envelope();
  out << R"(,"id":)" << id << R"(,"method":")" << to_string(method) << R"(","params":)";
  return out;
}

splice open_answer(std::string_view id, std::string_view kind) {
  auto out = open_envelope();
  if (!id.empty())
    out << R"(,"id":)" << id;
  out << R"(,")" << kind << R"(":)";
  return out;
}

splice request(std::uint64_t id, rpc_method method, std::string_view params) {
  auto out = open_request(id, method);
  out << params << "}";
  return out;
}

splice request(std::string_view id, std::string_view method, std::string_view params) {
  auto out = open_envelope();
  out << R"(,"id":)" << id << R"(,"method":)" << method << R"(,"params":)"
      << (params.empty() ? "{}" : params) << "}";
  return out;
}

splice notification(rpc_method method, std::string_view params) {
  auto out = open_envelope();
  out << R"(,"method":")" << to_string(method) << R"(")";
  if (!params.empty())
    out << R"(,"params":)" << params;
  out << "}";
  return out;
}

splice result(std::string_view id, std::string_view body) {
  auto out = open_answer(id, "result");
  out << body << "}";
  return out;
}

splice error(std::string_view id, int code, std::string_view message, std::string_view data) {
  auto out = open_answer(id, "error");
  {
    object body{out};
    body.member("code") << std::to_string(code);
    body.member("message") << raw::quote(message);
    if (!data.empty())
      body.member("data") << data;
  }
  out << "}";
  return out;
}

splice error(std::string_view id, int code, const failure& problem) {
  return error(id, code, problem.message, boost::json::serialize(to_json(problem)));
}

splice failure_answer(const rpc_message& request, const failure& problem) {
  if (problem.code == failure_code::not_found && target_key(request.method()) == "uri")
    return error(request.id(),
                 request.is_modern() ? rpc_code::invalid_params
                                     : rpc_code::legacy_resource_not_found,
                 problem.message,
                 raw::with(boost::json::serialize(to_json(problem)),
                           fmt::format(R"("uri":{})", request.get("uri"))));
  if (problem.code == failure_code::not_found || problem.code == failure_code::invalid_input ||
      problem.code == failure_code::catalog_generation_stale)
    return error(request.id(), rpc_code::invalid_params, problem);
  if (request.method() != rpc_method::tools_call)
    return error(request.id(), rpc_code::internal_error, problem);
  return failure_result(request, problem);
}

splice failure_result(const rpc_message& request, const failure& problem) {
  return own_result(
      request,
      fmt::format(R"("content":[{{"type":"text","text":{}}}],"isError":true,"_meta":{{"{}":{}}})",
                  raw::quote(problem.message), meta_key::failure,
                  boost::json::serialize(to_json(problem))));
}

splice own_result(const rpc_message& request, std::string_view members) {
  const auto* const type = request.is_modern() ? R"("resultType":"complete")" : "";
  const auto* const comma = request.is_modern() && !members.empty() ? "," : "";
  return result(request.id(), fmt::format("{{{}{}{}}}", members, comma, type));
}

std::string subscription_meta(std::string_view id) {
  return fmt::format(R"("_meta":{{"{}":{}}})", meta_key::subscription, id);
}

rpc_message_ptr as_message(const splice& text) {
  auto message = rpc_message::parse(text.str());
  if (!message)
    throw std::logic_error{"composed a malformed message: " + message.error().reason};
  return std::move(*message);
}

splice refusal(const bad_message& bad) {
  // The id of an answer is the node's own, and means nothing to the client.
  return error(bad.is_answer ? "" : bad.id, bad.code, bad.reason);
}

failure request_too_large() {
  return {failure_code::too_large, fmt::format("The request is larger than the limit of {} MiB",
                                               limits::request_bytes / limits::mebibyte)};
}

splice too_large() {
  return error({}, rpc_code::invalid_request, request_too_large());
}

splice missing_meta(std::string_view id, std::string_view key) {
  return error(
      id, rpc_code::invalid_params,
      fmt::format(R"(Send "initialize" first, or put "{}" in the request's "_meta")", key));
}

splice unsupported_version(std::string_view id, std::string_view requested) {
  const auto shown = printable(requested, 40);
  return error(id, rpc_code::unsupported_version, "Unsupported protocol version: " + shown,
               boost::json::serialize(
                   boost::json::object{{"supported", supported_versions()}, {"requested", shown}}));
}

void add_modern_members(object& result) {
  static const auto meta =
      boost::json::serialize(boost::json::object{{meta_key::server_info, implementation()}});
  result.member("resultType") << R"("complete")";
  // What a caller sees depends on its token, and can change at any moment.
  result.member("ttlMs") << "0";
  result.member("cacheScope") << R"("private")";
  result.member("_meta") << meta;
}

boost::json::array supported_versions() {
  boost::json::array names;
  for (auto version = static_cast<int>(latest_version); version >= 0; --version)
    names.emplace_back(to_string(static_cast<protocol_version>(version)));
  return names;
}

const boost::json::object& implementation() {
  static const boost::json::object node{{"name", "fleetgate"}, {"version", product_version()}};
  return node;
}

boost::json::object own_request_meta() {
  return {{meta_key::version, to_string(latest_version)},
          {meta_key::client_info, implementation()},
          {meta_key::capabilities, boost::json::object{}}};
}

} // namespace fleetgate::compose
