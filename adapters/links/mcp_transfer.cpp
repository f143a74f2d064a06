#include "adapters/links/mcp_transfer.hpp"

#include "adapters/http/mcp_headers.hpp"
#include "adapters/io/byte_budget.hpp"
#include "adapters/links/http_verdict.hpp"
#include "adapters/links/old_event_stream.hpp"
#include "adapters/links/server_text.hpp"
#include "adapters/links/text_queue.hpp"
#include "messages/actor.hpp"

#include <fmt/format.h>

namespace fleetgate {
namespace {

class mcp_transfer final : public http::transfer,
                           public std::enable_shared_from_this<mcp_transfer> {
public:
  mcp_transfer(upstream_session_ptr session, std::string_view method, to_server message)
    : session_(std::move(session)), method_(method), message_(std::move(message)),
      session_id_(session_->id), large_texts_(session_->client->io()) {}

  void send() {
    if (!session_->user || is_farewell() || !session_->user->needs_renewal())
      return transmit();
    session_->logins.prepare(session_->user, unless_refused());
  }

  void write_request(splice& out) const override {
    endpoint().write_request(out, is_resuming() ? "GET" : method_, message_, session_id_,
                             last_event_, token_.get());
  }

  void on_head(const http::head& response) override {
    status_ = response.status;
    if (status_ == 307 || status_ == 308)
      location_ = response.get("location");
    if (session_->may_mend(status_))
      asked_ = oauth::read_challenge(response.get_all("www-authenticate"));
    if (!is_success())
      return;
    was_refused_ = false;
    if (session_->message_endpoint && message_.is_request)
      return conclude();
    if (message_.method == rpc_method::initialize && !is_resuming())
      session_id_ = session_->id = response.get(http::session_header);
    if (response.has_content_type("text/html") && message_.is_request)
      return fail(transfer_fault::refused,
                  {failure_code::child_unavailable, R"(answered with a web page; check its "url")",
                   false, true});
    if (response.has_content_type(http::event_stream_type))
      events_.emplace(limits::result_bytes);
    else if (response.content_length > limits::result_bytes)
      return fail_too_large(oversized_message());
    else
      body_.reserve(response.content_length.value_or(0));
    if (method_ == "GET" && events_) {
      report(transfer_accepted{message_.transfer});
    } else if (method_ != "GET" && !message_.is_request) {
      report(transfer_accepted{message_.transfer});
      conclude();
    }
  }

  void on_body(std::string_view piece) override {
    const auto on_event = [this](std::string_view type, std::string data) {
      if (type == "message")
        on_text(std::move(data));
    };
    if (!events_)
      append_arriving(body_, piece, limits::result_bytes);
    if (events_ ? !events_->feed(piece, on_event) : body_.size() > limits::result_bytes)
      return fail_too_large(oversized_message());
    if (!count_held())
      fail_too_large(crowded_message());
  }

  bool count_held() {
    const auto unfinished = events_ ? events_->unfinished_bytes() : body_.size();
    return session_->hold(held_, unfinished + large_texts_.size_bytes());
  }

  void on_complete() override {
    if (is_success() && !is_resuming() && !body_.empty())
      on_text(std::exchange(body_, {}));
    if (!large_texts_.is_empty())
      return after_large_texts([this] { on_complete(); });
    if (!location_.empty() && ++redirects_ <= limits::redirects &&
        endpoint().follow(std::exchange(location_, {}))) {
      body_.clear();
      return send();
    }
    // The server has done nothing, so the request may go again.
    if (session_->may_mend(status_) && !concluded_ && !is_farewell()) {
      body_.clear();
      return session_->logins.on_refusal(
          session_->user, {status_, asked_, token_, std::exchange(was_refused_, true)},
          unless_refused());
    }
    if (events_ || is_resuming()) {
      if (!is_success() || !resume())
        fail(transfer_fault::broken,
             {failure_code::child_unavailable, "ended its stream before it answered", false, true});
      return;
    }
    if (!is_success())
      return on_error_status();
    if (!concluded_)
      fail(transfer_fault::refused, malformed_.value_or(failure_for_status(status_)));
  }

  void on_failure(const std::string& cause, bool was_sent) override {
    if (!large_texts_.is_empty())
      return after_large_texts([=, this] { on_failure(cause, was_sent); });
    if (resume())
      return;
    const bool delivered = was_sent || is_resuming();
    fail(transfer_fault::broken,
         {failure_code::child_unavailable,
          fmt::format("{} {}: {}", was_sent ? "broke off at" : "could not be reached at",
                      endpoint().authority(), cause),
          !delivered, delivered});
  }

private:
  [[nodiscard]] remote_endpoint& endpoint() const {
    return session_->message_endpoint ? *session_->message_endpoint : session_->endpoint;
  }
  [[nodiscard]] bool is_success() const { return status_ / 100 == 2; }
  /// It ends the session under the token that the session has had, even after a logout.
  [[nodiscard]] bool is_farewell() const { return method_ == "DELETE"; }
  [[nodiscard]] bool is_resuming() const { return !last_event_.empty(); }

  void transmit() {
    token_ = is_farewell() ? session_->token : session_->current_token();
    session_->client->send(endpoint().origin(), shared_from_this());
  }

  /// Sends the request once it has a token.
  oauth::result_handler unless_refused() {
    return [self = shared_from_this()](std::optional<failure> problem) {
      if (self->is_aborted())
        return;
      if (!problem)
        return self->transmit();
      problem->delivered = self->is_resuming();
      problem->retryable = problem->retryable && !problem->delivered;
      const bool may_pass = problem->code == failure_code::child_unavailable;
      self->fail(may_pass ? transfer_fault::broken : transfer_fault::refused, std::move(*problem));
    };
  }

  /// Asks for the rest of a legacy stream whose events have ids. The request is not sent again.
  bool resume() {
    if (const auto ended = std::exchange(events_, std::nullopt)) {
      pause_ = ended->retry().value_or(pause_);
      if (!ended->last_id().empty() && ended->last_id() != last_event_) {
        last_event_ = ended->last_id();
        fruitless_ = 0;
      }
    }
    if (concluded_ || !is_resuming() || (message_.version && is_modern(*message_.version)) ||
        ++fruitless_ > limits::fruitless_resumptions)
      return false;
    held_.release();
    after(session_->client->io(), pause_, [self = shared_from_this()] { self->send(); });
    return true;
  }

  void on_text(std::string text) {
    if (!large_texts_.must_take(text))
      return for_each_message(std::move(text),
                              [this](parsed_message message) { on_message(std::move(message)); });
    large_texts_.add(std::move(text), [self = shared_from_this()](parsed_message message) {
      if (!self->is_aborted())
        self->on_message(std::move(message));
      // A standing stream may now stay quiet for long.
      self->count_held();
      // No more bytes may come, at which an abandoned stream would be closed.
      if (self->concluded_)
        self->abort();
    });
  }

  void after_large_texts(std::function<void()> next) {
    large_texts_.when_empty([this, next = std::move(next)] {
      if (!is_aborted())
        next();
    });
  }

  void on_message(parsed_message message) {
    if (concluded_)
      return;
    if (!message) {
      malformed_ = malformed_answer(message.error());
      if (message.error().is_answer && message_.is_request)
        fail(transfer_fault::refused, *malformed_);
      return;
    }
    const bool is_answer = (*message)->is_answer() && message_.is_request;
    report(from_server{std::move(*message), message_.transfer});
    if (is_answer)
      conclude();
  }

  void on_error_status() {
    const auto parsed = rpc_message::parse(std::move(body_));
    const auto error = parsed && (*parsed)->kind() == rpc_message::type::error ? *parsed : nullptr;
    const bool is_greeting =
        message_.method == rpc_method::initialize || message_.method == rpc_method::discover;
    if (!is_greeting && needs_new_handshake(status_, error.get(), !session_id_.empty()))
      return fail(transfer_fault::stale_session,
                  {failure_code::child_unavailable, "keeps refusing its own handshake", true});
    auto problem = failure_for_status(status_);
    if (error && message_.is_request && problem.code == failure_code::child_unavailable) {
      report(from_server{error, message_.transfer});
      return conclude();
    }
    if (message_.method == rpc_method::initialize && !session_->message_endpoint &&
        (status_ == 400 || status_ == 404 || status_ == 405)) {
      auto initialize = message_;
      conclude();
      return open_old_event_stream(session_, std::move(initialize), std::move(problem));
    }
    // A server that is down for a moment may yet offer its stream.
    const bool may_pass = method_ == "GET" && (status_ >= 500 || status_ == 409 || status_ == 429);
    fail(may_pass ? transfer_fault::broken : transfer_fault::refused, std::move(problem));
  }

  void fail_too_large(std::string cause) {
    abort();
    fail(transfer_fault::broken, {failure_code::too_large, std::move(cause), false, true});
  }

  void fail(transfer_fault fault, failure problem) {
    if (concluded_)
      return;
    report(transfer_failed{message_.transfer, fault, std::move(problem)});
    conclude();
  }

  void conclude() {
    concluded_ = true;
    message_.text = {};
    session_->transfers.erase(message_.transfer);
    abandon();
  }

  template <class Message>
  void report(Message message) const {
    if (session_->child)
      tell(session_->child, std::move(message));
  }

  upstream_session_ptr session_;
  std::string_view method_;
  to_server message_;
  std::string session_id_;
  text_queue large_texts_;
  byte_budget::share held_;
  oauth::bearer_ptr token_;
  oauth::challenge asked_;
  bool was_refused_ = false;
  int status_ = 0;
  int redirects_ = 0;
  std::string location_;
  std::string body_;
  std::optional<http::sse_parser> events_;
  std::optional<failure> malformed_;
  std::string last_event_;
  milliseconds pause_ = limits::resume_pause;
  int fruitless_ = 0;
  bool concluded_ = false;
};

} // namespace

const oauth::bearer_ptr& upstream_session::current_token() {
  if (user && token != user->bearer) {
    token = user->bearer;
    if (token && child)
      tell(child, credentials_used{{*token}});
  }
  return token;
}

bool upstream_session::hold(byte_budget::share& held, std::size_t bytes) const {
  thread_local byte_budget arriving_results{limits::arriving_result_bytes};
  return held.resize(arriving_results, endpoint.authority(), bytes);
}

void upstream_session::abort(std::uint64_t transfer) {
  if (const auto entry = transfers.extract(transfer))
    if (const auto open = entry.mapped().lock())
      open->abort();
}

void upstream_session::abort_all() {
  while (!transfers.empty())
    abort(transfers.begin()->first);
}

void upstream_session::close(std::string cause) {
  abort_all();
  if (child)
    tell(std::exchange(child, nullptr), link_closed{std::move(cause)});
}

void begin_transfer(const upstream_session_ptr& session, std::string_view method,
                    to_server message) {
  const auto number = message.transfer;
  const auto transfer = std::make_shared<mcp_transfer>(session, method, std::move(message));
  session->transfers.insert_or_assign(session->transfers.end(), number, transfer);
  transfer->send();
}

} // namespace fleetgate
