#include "adapters/server/relay.hpp"

#include "messages/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace fleetgate {
namespace {

bool is_for_one_hop(std::string_view name) {
  constexpr auto names = std::to_array<std::string_view>(
      {"connection", "keep-alive", "transfer-encoding", "content-length", "expect", "upgrade", "te",
       "accept-encoding", cluster::member_header, visitor_header});
  return std::ranges::any_of(names, [&](auto one) { return equals_ignoring_case(name, one); });
}

} // namespace

relay::relay(const http::head& request, bytes body, cluster::membership& cluster, const detour& way,
             response& reply, std::function<void(event)> on_event)
  : body_(std::move(body)), cluster_(cluster), mark_(way.mark), reply_(reply),
    on_event_(std::move(on_event)) {
  auto head = fmt::format("{} {} HTTP/1.1\r\n{}: {}\r\nContent-Length: {}\r\n", request.method,
                          request.target, cluster::member_header,
                          cluster.find(way.mark)->pass.reveal(), body_.size());
  if (way.visitor)
    head += fmt::format("{}: ={}\r\n", visitor_header, *way.visitor);
  for (const auto& [name, value] : request.all_after(""))
    if (!is_for_one_hop(name))
      head.append(name).append(": ").append(value).append("\r\n");
  head_ = secret{head + "\r\n"};
}

void relay::on_head(const http::head& answer) {
  if (answer.status == misdirected_status)
    return on_failure("another node answers there", false);
  for (const auto& [name, value] : answer.all_after(""))
    if (!is_for_one_hop(name))
      reply_.add_header(name, value);
  reply_.begin_copy(answer.status, answer.content_length);
  // Otherwise the body follows at once, and shares a write with the head.
  if (!answer.content_length)
    on_event_(event::wrote);
}

void relay::on_body(std::string_view piece) {
  reply_.copy(piece);
  on_event_(event::wrote);
}

void relay::on_complete() {
  reply_.end_stream();
  on_event_(event::wrote);
}

void relay::on_failure(const std::string& cause, bool was_sent) {
  abort();
  if (!was_sent)
    cluster_.note_unreachable(mark_, cause);
  on_event_(was_sent ? event::broke_off : event::undelivered);
}

} // namespace fleetgate
