#include "adapters/server/response.hpp"

#include "adapters/http/mcp_headers.hpp"
#include "adapters/http/parser.hpp"

#include <boost/json/serialize.hpp>
#include <fmt/format.h>

namespace fleetgate {

void response::reset(bool keep_alive, bool can_chunk) {
  headers_.clear();
  stage_ = stage::unsent;
  keep_alive_ = keep_alive && can_chunk;
  can_chunk_ = can_chunk;
}

void response::add_header(std::string_view name, std::string_view value) {
  headers_.append(name).append(": ").append(value).append("\r\n");
}

void response::send(int status) {
  write_head(status) << "Content-Length: 0\r\n\r\n";
  stage_ = stage::done;
}

void response::send(int status, std::string_view content_type, const splice& body) {
  write_head(status) << "Content-Type: " << content_type << "\r\nContent-Length: " << body.size()
                     << "\r\n\r\n"
                     << body;
  stage_ = stage::done;
}

void response::send_json(int status, const boost::json::value& body) {
  add_header("Cache-Control", "no-store");
  send(status, http::json_type, splice{boost::json::serialize(body)});
}

void response::send_problem(const failure& problem) {
  if (!is_streaming())
    return send_problem(status_for(problem.code), problem);
  send_event(splice{boost::json::serialize(boost::json::object{{"error", to_json(problem)}})}, {});
  end_stream();
}

void response::send_problem(int status, const failure& problem) {
  auto body = to_json(problem);
  body["title"] = http::reason_for(status);
  body["status"] = status;
  body["detail"] = problem.message;
  send(status, "application/problem+json", splice{boost::json::serialize(body)});
}

void response::send_event(const splice& message, std::string_view id, std::string_view name) {
  if (id.empty() && message.empty())
    return send_heartbeat();
  write_chunk(fmt::format("event: {}\n{}{}{}data: ", name, id.empty() ? "" : "id: ", id,
                          id.empty() ? "" : "\n"),
              message, "\n\n");
}

void response::send_heartbeat() {
  write_chunk(":", {}, "\n\n");
}

void response::end_stream() {
  if (!is_streaming())
    send_heartbeat();
  if (can_chunk_)
    stream_.output() << "0\r\n\r\n";
  stage_ = stage::done;
}

void response::begin_copy(int status, std::optional<std::uint64_t> length) {
  auto& out = write_head(status);
  can_chunk_ = can_chunk_ && !length;
  if (length)
    out << "Content-Length: " << *length << "\r\n";
  out << (can_chunk_ ? "Transfer-Encoding: chunked\r\n\r\n" : "\r\n");
  stage_ = stage::streaming;
}

void response::copy(std::string_view piece) {
  // An empty chunk would end the response.
  if (!piece.empty())
    write_chunk(piece, {}, {});
}

splice& response::write_head(int status) {
  return stream_.output() << "HTTP/1.1 " << static_cast<unsigned>(status) << " "
                          << http::reason_for(status) << "\r\n"
                          << (keep_alive_ ? "" : "Connection: close\r\n") << headers_;
}

void response::write_chunk(std::string_view before, const splice& middle, std::string_view after) {
  if (std::exchange(stage_, stage::streaming) == stage::unsent)
    write_head(200) << "Content-Type: text/event-stream\r\nCache-Control: no-cache, no-transform"
                       "\r\nX-Accel-Buffering: no\r\n"
                    << (can_chunk_ ? "Transfer-Encoding: chunked\r\n\r\n" : "\r\n");
  auto& out = stream_.output();
  if (can_chunk_)
    out << fmt::format("{:x}\r\n", before.size() + middle.size() + after.size());
  out << before << middle << after << (can_chunk_ ? "\r\n" : "");
}

int status_for(failure_code code) {
  switch (code) {
  case failure_code::invalid_input:
  case failure_code::missing_capability:
    return 400;
  case failure_code::authorization_denied:
  case failure_code::tool_quarantined:
    return 403;
  case failure_code::not_found:
    return 404;
  case failure_code::name_taken:
  case failure_code::load_cap_exceeded:
  case failure_code::catalog_generation_stale:
  case failure_code::catalog_digest_mismatch:
    return 409;
  case failure_code::too_large:
    return 413;
  case failure_code::rate_limited:
    return 429;
  // The credentials that are missing are a server's. A 401 would blame the caller's token.
  case failure_code::authorization_required:
  case failure_code::child_unavailable:
  case failure_code::child_error:
    return 502;
  case failure_code::child_timeout:
  case failure_code::refresh_deadline_exceeded:
    return 504;
  case failure_code::internal_error:
    return 500;
  case failure_code::child_busy:
  case failure_code::circuit_open:
  case failure_code::catalog_snapshot_incomplete:
  case failure_code::reingestion_unreconciled:
  case failure_code::store_unavailable:
  case failure_code::node_unavailable:
    break;
  }
  return 503;
}

} // namespace fleetgate
