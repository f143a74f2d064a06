#include "adapters/server/connection_actor.hpp"
#include "adapters/server/login_endpoint.hpp"
#include "adapters/server/mcp_endpoint.hpp"
#include "adapters/server/member_endpoint.hpp"
#include "adapters/server/page_endpoint.hpp"
#include "adapters/server/rest_endpoint.hpp"
#include "messages/text.hpp"
#include "messages/wire/compose.hpp"

#include <boost/json.hpp>

namespace fleetgate {

void serve_connection(loop& home, std::shared_ptr<gate> shared, channel_ptr stream, seat_ptr seat) {
  spawn<connection>(home, std::move(shared), std::move(stream), std::move(seat));
}

void connection::on(start_up /*order*/) {
  stream_->read([this, alive = self()](std::string_view data) { guarded([&] { on_bytes(data); }); },
                [this, alive = self()](const std::string&) { hang_up(); });
  if (seat_)
    seat_->evict = [this, alive = self()] { hang_up(); };
  enter(stage::reading);
}

void connection::on(wake_up /*notice*/) {
  if (stage_ == stage::gone)
    return;
  if (now() >= prime_at_ && lease_) {
    prime_at_ = never;
    tell(lease_->session, make_resumable{{self(), exchange_}});
  }
  if (now() >= recheck_at_ && !is_still_proved())
    return hang_up();
  if (now() >= repeat_at_ && stage_ == stage::answering)
    carry_out(std::get<intent::follow>(intent_));
  wake_by(std::min({prime_at_, repeat_at_, recheck_at_}));
  if (now() < deadline_)
    return wake_by(deadline_);
  // A node that is cut off closes no connection, but its membership ends.
  if (const auto open = relay_.lock(); open && gate_->cluster->find(open->mark()) == nullptr)
    return give_up_on_relay();
  // A large response may take longer than this to cross a slow line.
  const auto unread = stream_->backlog();
  if (stage_ != stage::answering && (unread == 0 || unread == std::exchange(unread_, unread)))
    return hang_up();
  // A proxy would cut a quiet call, and only a write shows that a client has vanished.
  if (const auto* const talk = std::get_if<intent::converse>(&intent_);
      talk != nullptr && talk->takes_events && lease_ && !reply_.is_done())
    reply_.send_heartbeat();
  enter(stage_);
}

void connection::on_idle() {
  advance();
}

void connection::recover(const failure& problem) {
  if (stage_ == stage::gone)
    return;
  if (lease_ || reply_.is_streaming() || reply_.is_done())
    return hang_up();
  refuse({status_for(problem.code), problem});
  advance();
}

// -- Reading --------------------------------------------------------------------------------------

void connection::on_bytes(std::string_view data) {
  if (stage_ == stage::reading)
    enter(stage::reading);
  parser_.feed(data);
  advance();
}

void connection::on_head(const http::head& request) {
  reply_.reset(request.keep_alive && request.method != "HEAD", request.is_http_1_1);
  if (stream_->backlog() > limits::pipelined_backlog_bytes)
    return refuse({429, {failure_code::rate_limited, "Read the earlier responses first", true}});
  const auto admitted = admit(request, *gate_, last_proof_);
  if (!admitted && !admitted.error().may_await_keys)
    return refuse(admitted.error());
  target_ = admitted ? std::optional{*admitted} : std::nullopt;
  if (target_ == endpoint::member && !keep_seat())
    return;
  if (target_ && needs_token(*target_)) {
    if (!keep_seat() || !make_room(request.content_length.value_or(0)))
      return;
    body_.reserve(request.content_length.value_or(0));
  }
  if (equals_ignoring_case(request.get("expect"), "100-continue"))
    stream_->output() << "HTTP/1.1 100 Continue\r\n\r\n";
}

void connection::on_body(std::string_view piece) {
  if (body_.size() + piece.size() > body_limit())
    return refuse({413, compose::request_too_large()});
  const auto size = body_.size() + piece.size();
  if (size <= body_share_.size_bytes() || make_room(size))
    append_arriving(body_, piece, body_limit());
}

/// For a client that has shown a token. Refuses the request if all seats are taken.
bool connection::keep_seat() {
  if (!seat_ || seat_->keep())
    return true;
  refuse({503, {failure_code::node_unavailable, "Too many connections are open", true}});
  return false;
}

/// Refuses the request if there is none.
bool connection::make_room(std::size_t body_bytes) {
  if (target_ && needs_token(*target_)
          ? body_share_.resize(gate_->proven_bodies, caller().principal(), body_bytes)
          : body_share_.resize(gate_->unproven_bodies, {}, body_bytes))
    return true;
  refuse({503, {failure_code::node_unavailable, "Too many large requests are arriving", true}});
  return false;
}

std::string connection::take_body() {
  body_share_.release();
  return std::exchange(body_, {});
}

void connection::on_complete() {
  enter(stage::answering);
  intent_ = intent::answered{};
  // A token may have been revoked while a slow body came.
  if (target_ && (!needs_token(*target_) || gate_->tokens.is_current(last_proof_)))
    serve(take_body());
  else if (target_)
    admit_again();
  else
    gate_->keys->refresh(later([this] { admit_again(); }));
}

void connection::admit_again() {
  const auto admitted = admit(parser_.current(), *gate_, last_proof_);
  if (!admitted)
    return refuse(admitted.error());
  if (!keep_seat())
    return;
  auto body = take_body();
  target_ = *admitted;
  serve(std::move(body));
}

void connection::serve(std::string body) {
  if (gate_->cluster != nullptr)
    serve_in_cluster(std::move(body));
  else
    serve_here(std::move(body));
}

void connection::serve_here(std::string body) {
  intent_ = read_intent(parser_.current(), std::move(body));
  std::visit([this](auto& wanted) { carry_out(wanted); }, intent_);
}

void connection::on_malformed(const std::string& cause, bool is_too_large) {
  refuse({is_too_large ? 431 : 400,
          {is_too_large ? failure_code::too_large : failure_code::invalid_input,
           "Malformed HTTP: " + cause}});
}

std::size_t connection::body_limit() const {
  if (!target_ || target_ == endpoint::foreign_sign_in || target_ == endpoint::member)
    return limits::unproven_request_bytes;
  return needs_token(*target_) ? limits::request_bytes : limits::form_bytes;
}

/// For an endpoint that needs a token.
const verified_caller& connection::caller() const {
  return last_proof_.proved.caller.value();
}

intent::any connection::read_intent(const http::head& request, std::string body) {
  switch (target_.value()) {
  case endpoint::mcp:
    return read_mcp_request(request, std::move(body), reply_);
  case endpoint::api:
    return read_rest_request(request, body, *gate_, last_proof_.proved, reply_);
  case endpoint::readiness:
    return ask_readiness(gate_->tokens.is_sure());
  case endpoint::member:
    return read_member_request(request, body, reply_);
  case endpoint::foreign_sign_in:
    turn_away({401,
               {failure_code::authorization_required,
                "The node of this sign-in has gone; sign in again"}});
    return intent::answered{};
  case endpoint::resource_metadata:
    reply_.send_json(200, resource_metadata(*gate_));
    return intent::answered{};
  case endpoint::login:
    return read_visit(request, body, gate_->public_url, reply_);
  case endpoint::page:
    return read_page_request(request, body, *gate_, reply_);
  case endpoint::health:
    break;
  }
  reply_.send_json(200, boost::json::object{{"alive", true}});
  return intent::answered{};
}

/// The rest of the request is not parsed, so the connection cannot be used again.
void connection::refuse(const refusal& refused) {
  parser_.stop();
  take_body();
  reply_.reset(false, true);
  turn_away(refused);
  enter(stage::answering);
}

void connection::turn_away(const refusal& refused) {
  send_refusal(reply_, parser_.current(), refused, *gate_, last_proof_);
}

// -- Moving on ------------------------------------------------------------------------------------

/// Sends what was written, and turns to the next request once the response is whole.
void connection::advance() {
  while (stage_ == stage::answering && reply_.is_done()) {
    release_session();
    if (!reply_.keeps_alive()) {
      parser_.stop();
      stream_->finish();
      enter(stage::lingering);
      break;
    }
    enter(stage::reading);
    parser_.next_message();
  }
  if (stage_ == stage::gone)
    return;
  stream_->flush();
  // Reading goes on during a request, to see the client leave, but not without bound.
  if (stage_ == stage::answering && parser_.kept_bytes() > limits::http_head_bytes)
    stream_->pause();
  else
    stream_->resume();
}

void connection::enter(stage next) {
  stage_ = next;
  if (next == stage::gone) {
    seat_.reset();
    return cancel_wake_up();
  }
  const bool is_sending = stream_->backlog() > 0;
  if (next == stage::answering)
    deadline_ = now() + limits::stream_heartbeat;
  else
    deadline_ = now() + (next == stage::lingering && !is_sending ? limits::refusal_linger
                                                                 : limits::client_silence);
  wake_by(deadline_);
}

void connection::hang_up() {
  if (lease_ && !reply_.is_done())
    tell(lease_->session, exchange_dropped{exchange_});
  release_session();
  take_body();
  enter(stage::gone);
  stream_->close();
}

void connection::release_session() {
  prime_at_ = repeat_at_ = recheck_at_ = never;
  if (const auto open = std::exchange(relay_, {}).lock())
    open->abort();
  if (const auto lease = std::exchange(lease_, nullptr))
    lease->last_used = now();
}

} // namespace fleetgate
