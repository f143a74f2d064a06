#include "adapters/server/connection.hpp"

#include "adapters/http/mcp_headers.hpp"
#include "adapters/server/admission.hpp"
#include "adapters/server/attachment.hpp"
#include "adapters/server/login_endpoint.hpp"
#include "adapters/server/mcp_endpoint.hpp"
#include "adapters/server/rest_endpoint.hpp"
#include "adapters/system/random.hpp"
#include "messages/actor.hpp"
#include "messages/encoding.hpp"
#include "messages/text.hpp"
#include "messages/wire/compose.hpp"

#include <boost/json.hpp>
#include <fmt/format.h>

namespace fleetgate {
namespace {

using session_kind = intent::session_choice::kind;

std::string mint_id() {
  return to_hex(random_bytes(16));
}

class connection : public actor<connection, client_handle>, private http::parser::events {
public:
  connection(birth origin, std::shared_ptr<gate> shared, channel_ptr stream)
    : actor(origin), gate_(std::move(shared)), stream_(std::move(stream)) {}

  void on(start_up /*order*/) {
    stream_->read(
        [this, alive = self()](std::string_view data) { guarded([&] { on_bytes(data); }); },
        [this, alive = self()](const std::string&) { hang_up(); });
    enter(stage::reading);
  }

  void on(const to_client& message) {
    const auto* const talk = std::get_if<intent::converse>(&intent_);
    if (stage_ != stage::answering || talk == nullptr || message.exchange != exchange_)
      return;
    if (!message.last) {
      if (talk->takes_events)
        reply_.send_event(message.text, message.event);
    } else if (talk->present != nullptr) {
      talk->present(reply_, message.text);
    } else if (message.text.empty()) {
      end_without_message(*talk, message.status);
    } else if (reply_.is_streaming() || (!message.event.empty() && talk->takes_events)) {
      reply_.send_event(message.text, message.event);
      reply_.end_stream();
    } else {
      reply_.send(status_of(message.status), http::json_type, message.text);
    }
  }

  void on(session_opened opened) {
    const auto who = std::exchange(opening_, std::nullopt).value();
    if (stage_ != stage::answering)
      return tell(opened.session, close_session{});
    const auto id = who.nonce.empty() ? "" : mint_id();
    if (!id.empty())
      reply_.add_header(http::session_header, id);
    converse_with(gate_->sessions.add(who, id, std::move(opened.session), now()));
  }

  void on(const session_refused& refused) {
    opening_.reset();
    if (stage_ == stage::answering)
      turn_away({status_for(refused.problem.code), refused.problem});
  }

  void on(const control_reply& answer) {
    if (stage_ != stage::answering)
      return;
    if (reply_.is_streaming() && !is_still_proved())
      return hang_up();
    const auto* const problem = std::get_if<failure>(&answer.report);
    if (problem != nullptr)
      reply_.send_problem(*problem);
    else if (auto* const following = std::get_if<intent::follow>(&intent_))
      send_next(*following, answer.report);
    else
      std::get<intent::control>(intent_).present(reply_, answer.report);
  }

  void on(wake_up /*notice*/) {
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

  void on_idle() { advance(); }

  void recover(const failure& problem) {
    if (stage_ == stage::gone)
      return;
    if (lease_ || reply_.is_streaming() || reply_.is_done())
      return hang_up();
    refuse({status_for(problem.code), problem});
    advance();
  }

private:
  enum class stage : std::uint8_t { reading, answering, lingering, gone };

  /// Makes a callback that goes on with this request, unless the client has gone.
  template <class Work>
  auto later(Work work) {
    return [this, alive = self(), work](const auto&... results) {
      if (stage_ == stage::answering)
        guarded([&] {
          work(results...);
          advance();
        });
    };
  }

  static int status_of(answer_status status) {
    if (status == answer_status::ok)
      return 200;
    return status == answer_status::bad_request ? 400 : 404;
  }

  void end_without_message(const intent::converse& talk, answer_status status) {
    if (status != answer_status::ok)
      refuse_mcp(reply_, 400, {failure_code::not_found, "This stream can no longer be resumed"});
    else if (std::holds_alternative<batch_from_client>(talk.message) && !reply_.is_streaming())
      reply_.send(202);
    else
      reply_.end_stream();
  }

  // -- Reading ------------------------------------------------------------------------------------

  void on_bytes(std::string_view data) {
    if (stage_ == stage::reading)
      enter(stage::reading);
    parser_.feed(data);
    advance();
  }

  void on_head(const http::head& request) override {
    reply_.reset(request.keep_alive && request.method != "HEAD", request.is_http_1_1);
    if (stream_->backlog() > limits::pipelined_backlog_bytes)
      return refuse({429, {failure_code::rate_limited, "Read the earlier responses first", true}});
    const auto admitted = admit(request, *gate_, last_proof_);
    if (!admitted && !admitted.error().may_await_keys)
      return refuse(admitted.error());
    target_ = admitted ? std::optional{*admitted} : std::nullopt;
    if (target_)
      body_.reserve(std::min<std::uint64_t>(request.content_length.value_or(0), body_limit()));
    if (equals_ignoring_case(request.get("expect"), "100-continue"))
      stream_->output() << "HTTP/1.1 100 Continue\r\n\r\n";
  }

  void on_body(std::string_view piece) override {
    if (body_.size() + piece.size() > body_limit())
      return refuse({413, compose::request_too_large()});
    if (!target_ && gate_->unproven_bytes + piece.size() > limits::unproven_bytes)
      return refuse({503, {failure_code::node_unavailable, "Too many tokens wait for keys", true}});
    gate_->unproven_bytes += target_ ? 0 : piece.size();
    body_ += piece;
  }

  std::string take_body() {
    gate_->unproven_bytes -= target_ ? 0 : body_.size();
    return std::exchange(body_, {});
  }

  void on_complete() override {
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

  void admit_again() {
    const auto admitted = admit(parser_.current(), *gate_, last_proof_);
    if (!admitted)
      return refuse(admitted.error());
    auto body = take_body();
    target_ = *admitted;
    serve(std::move(body));
  }

  void serve(std::string body) {
    intent_ = read_intent(parser_.current(), std::move(body));
    std::visit([this](auto& wanted) { carry_out(wanted); }, intent_);
  }

  void on_malformed(const std::string& cause, bool is_too_large) override {
    refuse({is_too_large ? 431 : 400,
            {is_too_large ? failure_code::too_large : failure_code::invalid_input,
             "Malformed HTTP: " + cause}});
  }

  [[nodiscard]] std::size_t body_limit() const {
    if (!target_)
      return limits::unproven_request_bytes;
    return needs_token(*target_) ? limits::request_bytes : limits::form_bytes;
  }

  /// For an endpoint that needs a token.
  [[nodiscard]] const verified_caller& caller() const { return last_proof_.proved.caller.value(); }

  /// A stream has no end of its own, so it ends with its token.
  bool is_still_proved() {
    const auto authorization = last_proof_.authorization;
    const auto& proved = gate_->tokens.verify(authorization.reveal(), last_proof_);
    // A revocation ends a session by itself, but not a report that is being followed.
    const seconds pause = lease_ ? limits::key_refresh : limits::watch_interval;
    const auto left =
        proved.expires - std::chrono::floor<seconds>(std::chrono::system_clock::now());
    recheck_at_ = now() + std::min(pause, left);
    wake_by(recheck_at_);
    return proved.caller && proved.is_granted;
  }

  intent::any read_intent(const http::head& request, std::string body) {
    switch (target_.value()) {
    case endpoint::mcp:
      return read_mcp_request(request, std::move(body), reply_);
    case endpoint::api:
      return read_rest_request(request, body, gate_->files, last_proof_.proved, reply_);
    case endpoint::readiness:
      return ask_readiness();
    case endpoint::resource_metadata:
      reply_.send_json(200, resource_metadata(*gate_));
      return intent::answered{};
    case endpoint::login:
      return read_visit(request, body, gate_->public_url, reply_);
    case endpoint::health:
      break;
    }
    reply_.send_json(200, boost::json::object{{"alive", true}});
    return intent::answered{};
  }

  /// The rest of the request is not parsed, so the connection cannot be used again.
  void refuse(const refusal& refused) {
    parser_.stop();
    take_body();
    reply_.reset(false, true);
    turn_away(refused);
    enter(stage::answering);
  }

  void turn_away(const refusal& refused) {
    send_refusal(reply_, parser_.current(), refused, *gate_, last_proof_);
  }

  // -- Doing what a request asks ------------------------------------------------------------------

  void carry_out(const intent::answered& /*done*/) {}

  void carry_out(const intent::forbidden& refused) {
    turn_away({403, {failure_code::authorization_denied, refused.reason}});
  }

  void carry_out(const intent::converse& talk) {
    if (!charge(*gate_, last_proof_.proved, talk, now(), reply_))
      return;
    const auto& [era, id, directory] = talk.session;
    if (era == session_kind::legacy)
      return converse_with(find_legacy(id));
    if (era == session_kind::stateless)
      if (auto lease = gate_->sessions.find_stateless(caller(), directory))
        return converse_with(std::move(lease));
    opening_ = {caller(), {directory}, era == session_kind::new_legacy ? mint_id() : ""};
    const secret seal{random_bytes(16)};
    tell(gate_->supervisor,
         open_session{*opening_, exchange{self()}, seal, era == session_kind::new_legacy});
  }

  void carry_out(const intent::end_session& ending) {
    if (!find_legacy(ending.id))
      return;
    gate_->sessions.close_legacy(ending.id);
    reply_.send(200);
  }

  void carry_out(intent::control& order) {
    tell(gate_->supervisor,
         control_request{target_ == endpoint::api ? last_proof_.proved.caller : std::nullopt,
                         std::move(order.command), self()});
  }

  void carry_out(const intent::follow& order) {
    if (!is_still_proved())
      return hang_up();
    // A reader that lags gets fewer reports, and not a backlog of them.
    const bool lags = stream_->backlog() > limits::pipelined_backlog_bytes;
    repeat_at_ = lags ? now() + limits::watch_interval : never;
    if (lags)
      wake_by(repeat_at_);
    else
      tell(gate_->supervisor, control_request{caller(), order.command, self()});
  }

  void send_next(intent::follow& order, const control_report& report) {
    const auto events = order.describe(report, order.command);
    if (events.empty())
      reply_.send_heartbeat();
    for (const auto& [name, id, data] : events)
      reply_.send_event(splice{} << data, id, name);
    repeat_at_ = now() + order.pause;
    wake_by(repeat_at_);
  }

  void carry_out(const oauth::visit& request) {
    gate_->logins.on_visit(request,
                           later([this](const oauth::page& shown) { send_page(reply_, shown); }));
  }

  void carry_out(const intent::record& order) {
    parser_.stop();
    enter(stage::gone);
    gate_->start_trace(caller(), stream_, order.with_payloads);
  }

  void carry_out(const intent::attach& order) {
    const auto proved = gate_->tokens.as_owner_with(order.profile);
    if (!proved.is_granted)
      return turn_away({404,
                        {failure_code::not_found,
                         fmt::format(R"(there is no profile "{}"; see: fleetgate profiles)",
                                     printable(order.profile, 100))}});
    parser_.stop();
    enter(stage::gone);
    serve_attachment(home(), gate_, {proved.caller.value(), {order.directory}, mint_id()},
                     order.tools, stream_);
  }

  /// Refuses the request if there is no such session.
  session_lease find_legacy(std::string_view id) {
    auto lease = gate_->sessions.find_legacy(id, caller());
    if (!lease)
      refuse_mcp(reply_, 404, {failure_code::not_found, "Session not found; initialize again"});
    return lease;
  }

  void converse_with(session_lease lease) {
    lease_ = std::move(lease);
    if (!lease_)
      return;
    exchange from{self(), exchange_ = ++gate_->last_exchange};
    auto& talk = std::get<intent::converse>(intent_);
    const auto* const single = std::get_if<from_client>(&talk.message);
    if (single != nullptr && !single->message->is_request()) {
      reply_.send(202);
    } else if (single != nullptr && talk.takes_events && talk.session.era == session_kind::legacy) {
      prime_at_ = now() + limits::resumable_after;
      wake_by(prime_at_);
    }
    const bool is_stream = single != nullptr ? single->message->method() == rpc_method::listen
                                             : std::holds_alternative<open_stream>(talk.message);
    if (is_stream && last_proof_.proved.expires != std::chrono::sys_seconds::max()) {
      recheck_at_ = now();
      wake_by(recheck_at_);
    }
    std::visit(
        [&](auto& message) {
          message.from = std::move(from);
          tell(lease_->session, std::move(message));
        },
        talk.message);
  }

  // -- Moving on ----------------------------------------------------------------------------------

  /// Sends what was written, and turns to the next request once the response is whole.
  void advance() {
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

  void enter(stage next) {
    stage_ = next;
    if (next == stage::gone)
      return cancel_wake_up();
    const bool is_sending = stream_->backlog() > 0;
    if (next == stage::answering)
      deadline_ = now() + limits::stream_heartbeat;
    else
      deadline_ = now() + (next == stage::lingering && !is_sending ? limits::refusal_linger
                                                                   : limits::client_silence);
    wake_by(deadline_);
  }

  void hang_up() {
    if (lease_ && !reply_.is_done())
      tell(lease_->session, exchange_dropped{exchange_});
    release_session();
    take_body();
    enter(stage::gone);
    stream_->close();
  }

  void release_session() {
    prime_at_ = repeat_at_ = recheck_at_ = never;
    if (const auto lease = std::exchange(lease_, nullptr))
      lease->last_used = now();
  }

  std::shared_ptr<gate> gate_;
  channel_ptr stream_;
  http::parser parser_{http::parser::reading::requests, *this};
  fleetgate::response reply_{*stream_};
  stage stage_ = stage::reading;
  time_point deadline_;
  /// When a legacy call has taken long enough to be made resumable.
  time_point prime_at_ = never;
  /// When to ask for the next report that is being followed.
  time_point repeat_at_ = never;
  /// When to check again the token of a stream.
  time_point recheck_at_ = never;
  /// The backlog when the last deadline passed.
  std::size_t unread_ = 0;

  last_proof last_proof_;
  /// Nothing while the request's token waits for the provider's keys.
  std::optional<endpoint> target_;
  std::string body_;
  intent::any intent_;
  /// For whom the supervisor is opening a session.
  std::optional<audience> opening_;
  session_lease lease_;
  std::uint64_t exchange_ = 0;
};

} // namespace

void serve_connection(loop& home, std::shared_ptr<gate> shared, channel_ptr stream) {
  spawn<connection>(home, std::move(shared), std::move(stream));
}

} // namespace fleetgate
