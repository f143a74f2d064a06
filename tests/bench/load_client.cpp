#include "tests/bench/load_client.hpp"

#include "tests/bench/filler.hpp"

#include <boost/json/serialize.hpp>
#include <fmt/compile.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <utility>
#include <vector>

namespace fleetgate::bench {
namespace {

namespace asio = boost::asio;

/// Messages are padded so that a small call's body has about this size in both eras.
constexpr std::size_t call_bytes = 300;
constexpr std::string_view client_info = R"({"name":"load","version":"1"})";

/// No two requests of a run share an id, so that no answer can pass for another's.
std::int64_t next_id() {
  static std::int64_t last = 0;
  return ++last;
}

std::string json_string(std::string_view text) {
  return boost::json::serialize(boost::json::string_view{text});
}

std::string modern_metadata() {
  return fmt::format(R"("_meta":{{"io.modelcontextprotocol/protocolVersion":"{}",)"
                     R"("io.modelcontextprotocol/clientInfo":{},)"
                     R"("io.modelcontextprotocol/clientCapabilities":{{}}}})",
                     protocol_version(era::modern), client_info);
}

std::string payload_arguments(const load_work& work) {
  std::string members;
  if (work.argument_bytes > 0) {
    members += R"(,"filler":")";
    append_filler(work.argument_bytes, members);
    members += '"';
  }
  if (work.result_bytes > 0)
    members += fmt::format(R"(,"result_bytes":{})", work.result_bytes);
  return members;
}

bool is_echo(simdjson::dom::object result, std::string start, const load_work& work) {
  if (work.argument_bytes > 0)
    start += fmt::to_string(work.argument_bytes - (work.argument_bytes % filler_line.size()));
  bool is_error = false;
  std::string_view text;
  return (result["isError"].get(is_error) != simdjson::SUCCESS || !is_error) &&
         result["content"].at(0)["text"].get(text) == simdjson::SUCCESS &&
         text.starts_with(start) && is_filler(text.substr(start.size()), work.result_bytes);
}

/// Counts each numbered tool of a page that still has its schema.
void count_tools(simdjson::dom::object page, std::vector<int>& counts) {
  constexpr std::string_view mark = "item";
  for (const auto tool : page["tools"].get_array()) {
    const std::string_view name = tool["name"].get_string();
    const auto place = name.find(mark);
    if (place == std::string_view::npos || !tool["inputSchema"].is_object())
      continue;
    const auto digits = name.substr(place + mark.size());
    auto number = counts.size();
    std::from_chars(digits.data(), digits.data() + digits.size(), number);
    if (number < counts.size())
      ++counts[number];
  }
}

} // namespace

load_client::load_client(asio::io_context& loop, const load_target& target, load_work work)
  : transport_{loop, target}, era_{target.spoken}, work_{std::move(work)},
    fixed_arguments_{payload_arguments(work_)} {
  const bool lists = work_.listed_tools > 0;
  std::vector<std::string> parameters;
  if (!lists)
    parameters.push_back(R"("name":)" + json_string(work_.tool));
  if (era_ == era::modern) {
    parameters.push_back(modern_metadata());
    transport_.add_header("MCP-Protocol-Version", protocol_version(era::modern));
    transport_.add_header("Mcp-Method", lists ? "tools/list" : "tools/call");
    if (!lists)
      transport_.add_header("Mcp-Name", work_.tool);
  }
  fixed_parameters_ = fmt::to_string(fmt::join(parameters, ","));
  padding_.assign(call_bytes - std::min(call_bytes, echo_request(0, "").size()), 'x');
}

asio::awaitable<void> load_client::open() {
  co_await transport_.open();
  if (era_ == era::legacy)
    co_await shake_hands();
}

asio::awaitable<void> load_client::call() {
  return work_.listed_tools > 0 ? list_tools() : call_echo();
}

asio::awaitable<void> load_client::shake_hands() {
  const auto id = next_id();
  const auto initialize =
      fmt::format(R"({{"jsonrpc":"2.0","id":{},"method":"initialize","params":)"
                  R"({{"protocolVersion":"{}","capabilities":{{}},"clientInfo":{}}}}})",
                  id, protocol_version(era::legacy), client_info);
  const auto result = co_await transport_.request(id, initialize);
  transport_.add_header("MCP-Protocol-Version", result["protocolVersion"].get_string());
  co_await transport_.notify(R"({"jsonrpc":"2.0","method":"notifications/initialized"})");
}

asio::awaitable<void> load_client::call_echo() {
  const auto id = next_id();
  const auto message = fmt::to_string(id) + padding_;
  const auto request = echo_request(id, message);
  const auto result = co_await transport_.request(id, request);
  if (!is_echo(result, message, work_))
    require(false, "the call's echo", simdjson::minify(result));
}

asio::awaitable<void> load_client::list_tools() {
  std::vector<int> counts(work_.listed_tools);
  auto parameters = fixed_parameters_;
  while (true) {
    const auto id = next_id();
    const auto request = fmt::format(
        R"({{"jsonrpc":"2.0","id":{},"method":"tools/list","params":{{{}}}}})", id, parameters);
    const auto page = co_await transport_.request(id, request);
    count_tools(page, counts);
    std::string_view cursor;
    if (page["nextCursor"].get(cursor) != simdjson::SUCCESS || cursor.empty())
      break;
    parameters = fmt::format(R"("cursor":{}{}{})", json_string(cursor),
                             fixed_parameters_.empty() ? "" : ",", fixed_parameters_);
  }
  const auto once = std::ranges::count(counts, 1);
  require(once == std::ssize(counts), "each tool once", fmt::format("{} of them", once));
}

std::string load_client::echo_request(std::int64_t id, std::string_view message) const {
  return fmt::format(FMT_COMPILE(R"({{"jsonrpc":"2.0","id":{},"method":"tools/call",)"
                                 R"("params":{{{},"arguments":{{"message":"{}"{}}}}}}})"),
                     id, fixed_parameters_, message, fixed_arguments_);
}

} // namespace fleetgate::bench
