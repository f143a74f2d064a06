#include "adapters/telemetry/span_exporter.hpp"

#include "adapters/config/files.hpp"
#include "adapters/http/mcp_headers.hpp"
#include "adapters/telemetry/call_meter.hpp"
#include "adapters/telemetry/trace_context.hpp"
#include "messages/text.hpp"
#include "messages/version.hpp"

#include <boost/algorithm/string.hpp>
#include <boost/json.hpp>
#include <boost/url/parse.hpp>
#include <boost/url/url_view.hpp>
#include <spdlog/spdlog.h>

namespace fleetgate {
namespace {

namespace json = boost::json;

outcome<secret> read_headers(const std::string& file) {
  const auto text = config::read_text(file);
  if (!text)
    return failure{.message = "--otlp-headers-file: " + text.error().message};
  std::vector<std::string> lines;
  std::string head;
  for (auto& line : boost::split(lines, *text, boost::is_any_of("\r\n"))) {
    boost::trim(line);
    if (line.empty() || line.starts_with('#'))
      continue;
    const auto colon = line.find(':');
    if (colon == std::string::npos || !is_header_name(line.substr(0, colon)) ||
        printable(line) != line)
      return failure{.message = "each line of --otlp-headers-file must be Name: value"};
    for (const auto* own : {"Host", "Content-Type", "Content-Length", "Transfer-Encoding"})
      if (equals_ignoring_case(line.substr(0, colon), own))
        return failure{.message = fmt::format("--otlp-headers-file cannot set {}", own)};
    head += line + "\r\n";
  }
  return secret{head};
}

json::object attribute(std::string_view key, std::string_view text) {
  json::object pair{{"key", key}};
  pair["value"].emplace_object()["stringValue"] = printable(text, limits::audit_target_bytes);
  return pair;
}

std::string nanoseconds_of(std::chrono::system_clock::time_point time) {
  return std::to_string(time.time_since_epoch() / std::chrono::nanoseconds{1});
}

/// Its names are those of OpenTelemetry's conventions for MCP.
json::object span_of(const audit_entry& call, std::chrono::system_clock::time_point end) {
  constexpr int server_kind = 2;
  constexpr int error_status = 2;
  const span_ids ids{call.span};
  const bool is_tool = call.action == "tools/call";
  const bool is_named = is_tool || call.action == "prompts/get";
  json::array attributes;
  attributes.push_back(attribute("mcp.method.name", call.action));
  attributes.push_back(attribute("fleetgate.server", call.server));
  attributes.push_back(attribute("fleetgate.outcome", call.outcome));
  if (is_named)
    attributes.push_back(
        attribute(is_tool ? "gen_ai.tool.name" : "gen_ai.prompt.name", call.target));
  json::object span{
      {"traceId", ids.trace},
      {"spanId", ids.span},
      {"name",
       printable(call.action + (is_named ? " " + call.target : ""), limits::audit_target_bytes)},
      {"kind", server_kind},
      {"startTimeUnixNano", nanoseconds_of(end - std::chrono::microseconds{call.microseconds})},
      {"endTimeUnixNano", nanoseconds_of(end)}};
  if (!ids.parent.empty())
    span["parentSpanId"] = ids.parent;
  if (is_error_outcome(call.outcome)) {
    attributes.push_back(attribute("error.type", call.outcome));
    span["status"].emplace_object()["code"] = error_status;
  }
  span["attributes"] = std::move(attributes);
  return span;
}

} // namespace

outcome<http::fetch_order> order_for_collector(const otlp_settings& settings) {
  constexpr std::string_view path = "/v1/traces";
  auto url = boost::trim_right_copy_if(settings.endpoint, boost::is_any_of("/"));
  const auto parsed = boost::urls::parse_uri(url);
  if (!parsed || !(url.starts_with("http://") || url.starts_with("https://")) ||
      parsed->encoded_host().empty() || parsed->has_userinfo() || parsed->has_query())
    return failure{.message = "--otlp-endpoint must be an address such as http://localhost:4318; "
                              "credentials go in --otlp-headers-file"};
  auto headers = settings.headers_file.empty() ? secret{} : read_headers(settings.headers_file);
  if (!headers)
    return headers.error();
  return http::fetch_order{.url = url.ends_with(path) ? url : url.append(path),
                           .public_only = false,
                           .content_type = http::json_type,
                           .headers = std::move(*headers)};
}

void span_exporter::add(const audit_entry& call) {
  if (waiting_.size() >= limits::unsent_spans) {
    ++dropped_;
    return;
  }
  auto& kept = waiting_.emplace_back(ended_span{call, std::chrono::system_clock::now()});
  if (call.target.size() > limits::audit_target_bytes)
    kept.call.target = shortened(call.target, limits::audit_target_bytes);
  if (waiting_.size() >= limits::span_batch && failures_ == 0)
    send();
  else
    send_after(limits::span_pause);
}

bool span_exporter::flush() {
  if (failures_ == 0)
    send();
  return is_sending_;
}

void span_exporter::send_after(milliseconds pause) {
  if (is_sending_ || std::exchange(is_planned_, true))
    return;
  after(connections_->io(), pause, [this] {
    is_planned_ = false;
    send();
  });
}

void span_exporter::send() {
  if ((waiting_.empty() && in_body_ == 0) || std::exchange(is_sending_, true))
    return;
  if (in_body_ > 0)
    return post();
  in_body_ = std::min(waiting_.size(), limits::span_batch);
  const auto last = waiting_.begin() + static_cast<std::ptrdiff_t>(in_body_);
  std::vector<ended_span> spans{std::move_iterator{waiting_.begin()}, std::move_iterator{last}};
  waiting_.erase(waiting_.begin(), last);
  offload(
      connections_->io(),
      [this, spans = std::move(spans)] { collector_.body = secret{encode(spans)}; },
      [this] { post(); });
}

std::string span_exporter::encode(const std::vector<ended_span>& spans) {
  json::array encoded;
  for (const auto& [call, end] : spans)
    encoded.push_back(span_of(call, end));
  return fmt::format(R"({{"resourceSpans":[{{"resource":{{"attributes":[{},{}]}},)"
                     R"("scopeSpans":[{{"scope":{{"name":"fleetgate"}},"spans":{}}}]}}]}})",
                     json::serialize(attribute("service.name", "fleetgate")),
                     json::serialize(attribute("service.version", product_version())),
                     json::serialize(encoded));
}

void span_exporter::post() {
  http::fetch(*connections_, collector_,
              [this](const outcome<http::fetched>& answer) { on_answer(answer); });
}

void span_exporter::on_answer(const outcome<http::fetched>& answer) {
  constexpr int longest_backoff = 5;
  is_sending_ = false;
  const auto status = answer ? answer->status : 0;
  const bool is_taken = status / 100 == 2;
  // OTLP has these tried again, and no others.
  const bool may_retry = !answer || status == 429 || (status >= 502 && status <= 504);
  if (!is_taken && failures_ == 0)
    spdlog::warn("the collector takes no spans: {}",
                 answer ? fmt::format("it answered HTTP {}", status)
                        : printable(answer.error().message));
  failures_ = is_taken ? 0 : failures_ + 1;
  if (!may_retry)
    dropped_ += is_taken ? 0 : in_body_;
  in_body_ = may_retry ? in_body_ : 0;
  if (is_taken && waiting_.size() >= limits::span_batch)
    send();
  else
    send_after(limits::span_pause * (1U << std::min(failures_, longest_backoff)));
}

} // namespace fleetgate
