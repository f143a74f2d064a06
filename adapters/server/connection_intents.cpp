#include "adapters/http/mcp_headers.hpp"
#include "adapters/server/attachment.hpp"
#include "adapters/server/connection_actor.hpp"
#include "adapters/server/login_endpoint.hpp"
#include "adapters/server/mcp_endpoint.hpp"
#include "adapters/system/random.hpp"
#include "messages/encoding.hpp"
#include "messages/overloaded.hpp"
#include "messages/text.hpp"

#include <fmt/format.h>

namespace fleetgate {
namespace {

using session_kind = intent::session_choice::kind;

std::string mint_id() {
  return to_hex(random_bytes(16));
}

} // namespace

/// A stream has no end of its own, so it ends with its token.
bool connection::is_still_proved() {
  const auto authorization = last_proof_.authorization;
  const auto& proved = gate_->tokens.verify(authorization.reveal(), last_proof_);
  // A revocation ends a session by itself, but not a report that is being followed.
  const seconds pause = lease_ ? limits::key_refresh : limits::watch_interval;
  const auto left = proved.expires - std::chrono::floor<seconds>(std::chrono::system_clock::now());
  recheck_at_ = now() + std::min(pause, left);
  wake_by(recheck_at_);
  return proved.caller && proved.is_granted;
}

void connection::carry_out(const intent::answered& /*done*/) {}

void connection::carry_out(const intent::forbidden& refused) {
  turn_away({403, {failure_code::authorization_denied, refused.reason}});
}

void connection::carry_out(intent::converse& talk) {
  if (!charge(*gate_, last_proof_.proved, talk, now(), reply_))
    return;
  if (auto* const single = std::get_if<from_client>(&talk.message)) {
    const auto& request = parser_.current();
    const auto parent = request.get("traceparent");
    gate_->measured.spans.start(*single, {parent, parent.empty() ? "" : request.get("tracestate")});
  }
  const auto& [era, id, directory, is_agent] = talk.session;
  if (era == session_kind::legacy)
    return converse_with(find_legacy(id));
  if (era == session_kind::stateless)
    if (auto lease = gate_->sessions.find_stateless(caller(), directory, is_agent))
      return converse_with(std::move(lease));
  opening_ = {caller(), {directory}, era == session_kind::new_legacy ? mint_id() : ""};
  const secret seal{random_bytes(16)};
  tell(gate_->supervisor, open_session{*opening_, exchange{self()}, seal,
                                       era == session_kind::new_legacy, is_agent, gate_->mark()});
}

void connection::carry_out(const intent::end_session& ending) {
  if (!find_legacy(ending.id))
    return;
  gate_->sessions.close_legacy(ending.id);
  reply_.send(200);
}

void connection::carry_out(intent::control& order) {
  auto asker = target_ == endpoint::api ? last_proof_.proved.caller : std::nullopt;
  // A node has the key, and so all that an owner has.
  if (target_ == endpoint::member)
    asker = authenticator::vouched_for(owner_principal, {});
  tell(gate_->supervisor, control_request{std::move(asker), std::move(order.command), self()});
}

void connection::carry_out(const intent::follow& order) {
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

void connection::send_next(intent::follow& order, const control_report& report) {
  const auto events = order.describe(report, order.command);
  if (events.empty())
    reply_.send_heartbeat();
  for (const auto& [name, id, data] : events)
    reply_.send_event(splice{} << data, id, name);
  repeat_at_ = now() + order.pause;
  wake_by(repeat_at_);
}

void connection::carry_out(const intent::chain& order) {
  tell(gate_->supervisor, control_request{caller(), order.command, self()});
}

void connection::carry_out(const intent::errand& work) {
  work.run(later([this](const intent::sequel& next) { go_on(next); }));
}

void connection::go_on(intent::sequel next) {
  std::visit(overloaded{[this](const failure& problem) { reply_.send_problem(problem); },
                        [this](const oauth::page& shown) { send_page(reply_, shown); },
                        [this]<class Intent>(Intent& wanted)
                          requires std::constructible_from<intent::any, Intent>
                        { carry_out(intent_.emplace<Intent>(std::move(wanted))); }},
                        next);
}

void connection::carry_out(oauth::visit& request) {
  request.principal = visitor_of(parser_.current(), *gate_);
  request.can_sign_in = gate_->provider.has_value();
  gate_->logins.on_visit(request,
                         later([this](const oauth::page& shown) { send_page(reply_, shown); }));
}

void connection::carry_out(const intent::record& order) {
  parser_.stop();
  enter(stage::gone);
  gate_->start_trace(caller(), stream_, order.with_payloads);
}

void connection::carry_out(const intent::attach& order) {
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
session_lease connection::find_legacy(std::string_view id) {
  auto lease = gate_->sessions.find_legacy(id, caller());
  if (!lease)
    refuse_mcp(reply_, 404, {failure_code::not_found, "Session not found; initialize again"});
  return lease;
}

void connection::converse_with(session_lease lease) {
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

// -- Answers --------------------------------------------------------------------------------------

void connection::on(const to_client& message) {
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

void connection::on(session_opened opened) {
  const auto who = std::exchange(opening_, std::nullopt).value();
  if (stage_ != stage::answering)
    return tell(opened.session, close_session{});
  const auto id = who.nonce.empty() ? "" : gate_->mark() + mint_id();
  const bool is_agent = std::get<intent::converse>(intent_).session.is_agent;
  if (!id.empty())
    reply_.add_header(http::session_header, id);
  converse_with(gate_->sessions.add(who, id, is_agent, std::move(opened.session), now()));
}

void connection::on(const session_refused& refused) {
  opening_.reset();
  if (stage_ == stage::answering)
    turn_away({status_for(refused.problem.code), refused.problem});
}

void connection::on(const control_reply& answer) {
  if (stage_ != stage::answering)
    return;
  if (reply_.is_streaming() && !is_still_proved())
    return hang_up();
  const auto* const problem = std::get_if<failure>(&answer.report);
  if (problem != nullptr)
    reply_.send_problem(*problem);
  else if (auto* const following = std::get_if<intent::follow>(&intent_))
    send_next(*following, answer.report);
  else if (const auto* const first = std::get_if<intent::chain>(&intent_))
    go_on(first->next(answer.report));
  else
    std::get<intent::control>(intent_).present(reply_, answer.report);
}

int connection::status_of(answer_status status) {
  if (status == answer_status::ok)
    return 200;
  return status == answer_status::bad_request ? 400 : 404;
}

void connection::end_without_message(const intent::converse& talk, answer_status status) {
  if (status != answer_status::ok)
    refuse_mcp(reply_, 400, {failure_code::not_found, "This stream can no longer be resumed"});
  else if (std::holds_alternative<batch_from_client>(talk.message) && !reply_.is_streaming())
    reply_.send(202);
  else
    reply_.end_stream();
}

} // namespace fleetgate
