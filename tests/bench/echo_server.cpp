#include "tests/bench/echo_server.hpp"

#include "tests/bench/filler.hpp"

#include <fmt/format.h>

namespace fleetgate::bench {
namespace {

constexpr std::string_view parse_error = R"({"code":-32700,"message":"Parse error"})";
constexpr std::string_view method_not_found = R"({"code":-32601,"message":"Method not found"})";
constexpr std::string_view invalid_call =
    R"({"code":-32602,"message":"The only tool is echo, and its message is a string"})";

constexpr std::string_view capabilities = R"({"tools":{}})";
constexpr std::string_view server_info = R"({"name":"fleetgate-echo","version":"1"})";
constexpr std::string_view cache_hints = R"("ttlMs":0,"cacheScope":"private")";
constexpr std::string_view echo_alone =
    R"([{"name":"echo","description":"Returns its message.","inputSchema":{"type":"object",)"
    R"("properties":{"message":{"type":"string"},"filler":{"type":"string"},)"
    R"("result_bytes":{"type":"integer"}},"required":["message"]}}])";

void append_error(std::string_view id, std::string_view error, std::string& output) {
  output += fmt::format(R"({{"jsonrpc":"2.0","id":{},"error":{}}})", id, error);
}

void append_result(era spoken, std::string_view id, std::string_view members, std::string& output) {
  output.append(R"({"jsonrpc":"2.0","id":)").append(id).append(R"(,"result":{)").append(members);
  if (spoken == era::modern) {
    output += R"(,"resultType":"complete","_meta":{"io.modelcontextprotocol/serverInfo":)";
    output.append(server_info).append("}");
  }
  output += "}}";
}

std::string discovery() {
  return fmt::format(R"("supportedVersions":["{}"],"capabilities":{},{})",
                     protocol_version(era::modern), capabilities, cache_hints);
}

std::string handshake(simdjson::dom::element request) {
  // Echoing is the same in all legacy revisions, and some gateways know only an early one.
  std::string_view version;
  if (request["params"]["protocolVersion"].get(version) != simdjson::SUCCESS ||
      version > protocol_version(era::legacy))
    version = protocol_version(era::legacy);
  return fmt::format(R"("protocolVersion":"{}","capabilities":{},"serverInfo":{})", version,
                     capabilities, server_info);
}

/// Appends what follows the message in a result's text.
void append_payloads(simdjson::dom::element arguments, std::string& json) {
  std::string_view filler;
  if (arguments["filler"].get(filler) == simdjson::SUCCESS && is_filler(filler, filler.size()))
    json += fmt::to_string(filler.size());
  double result_bytes = 0;
  if (arguments["result_bytes"].get(result_bytes) == simdjson::SUCCESS && result_bytes > 0)
    append_filler(static_cast<std::size_t>(result_bytes), json);
}

} // namespace

echo_server::echo_server(era spoken, std::string_view listed)
  : era_{spoken}, tool_list_{fmt::format(R"("tools":{})", listed.empty() ? echo_alone : listed)} {
  if (spoken == era::modern)
    tool_list_.append(",").append(cache_hints);
}

echo_outcome echo_server::answer(std::string_view message, std::string& output) {
  simdjson::dom::element request;
  if (parser_.parse(message.data(), message.size()).get(request) != simdjson::SUCCESS) {
    append_error("null", parse_error, output);
    return echo_outcome::malformed;
  }
  simdjson::dom::element id;
  std::string_view method;
  if (request["id"].get(id) != simdjson::SUCCESS ||
      request["method"].get(method) != simdjson::SUCCESS)
    return echo_outcome::needs_no_answer;
  return answer_request(simdjson::minify(id), method, request, output);
}

echo_outcome echo_server::answer_request(std::string_view id, std::string_view method,
                                         simdjson::dom::element request,
                                         std::string& output) const {
  if (method == "tools/call") {
    answer_call(id, request, output);
  } else if (method == "tools/list") {
    append_result(era_, id, tool_list_, output);
  } else if (era_ == era::modern && method == "server/discover") {
    append_result(era_, id, discovery(), output);
  } else if (era_ == era::legacy && method == "ping") {
    append_result(era_, id, "", output);
  } else if (era_ == era::legacy && method == "initialize") {
    append_result(era_, id, handshake(request), output);
    return echo_outcome::session_opened;
  } else {
    append_error(id, method_not_found, output);
    // Only the modern era tells this error by its HTTP status.
    return era_ == era::modern ? echo_outcome::unknown_method : echo_outcome::answered;
  }
  return echo_outcome::answered;
}

void echo_server::answer_call(std::string_view id, simdjson::dom::element request,
                              std::string& output) const {
  std::string_view name;
  simdjson::dom::element message;
  if (request["params"]["name"].get(name) != simdjson::SUCCESS || name != "echo" ||
      request["params"]["arguments"]["message"].get(message) != simdjson::SUCCESS ||
      !message.is_string()) {
    append_error(id, invalid_call, output);
    return;
  }
  auto content = R"("content":[{"type":"text","text":)" + simdjson::minify(message);
  content.pop_back();
  append_payloads(request["params"]["arguments"].value(), content);
  content += R"("}])";
  append_result(era_, id, content, output);
}

} // namespace fleetgate::bench
