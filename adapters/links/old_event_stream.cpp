#include "adapters/links/old_event_stream.hpp"

#include "adapters/http/mcp_headers.hpp"
#include "adapters/links/server_text.hpp"
#include "messages/actor.hpp"

#include <limits>

namespace fleetgate {
namespace {

/// No request has this id.
constexpr std::uint64_t stream_transfer = std::numeric_limits<std::uint64_t>::max();

class old_event_stream final : public http::transfer {
public:
  old_event_stream(upstream_session_ptr session, to_server initialize, failure refusal,
                   bool is_repeated)
    : session_(std::move(session)), initialize_(std::move(initialize)),
      refusal_(std::move(refusal)), token_(session_->current_token()), is_repeated_(is_repeated) {}

  void write_request(splice& out) const override {
    session_->endpoint.write_request(out, "GET", {}, {}, {}, token_.get());
  }

  void on_head(const http::head& response) override {
    if (session_->may_mend(response.status))
      ask_for_token(response);
    else if (response.status != 200 || !response.has_content_type(http::event_stream_type))
      end({});
  }

  void on_body(std::string_view piece) override {
    if (!events_.feed(piece, [this](std::string_view type, std::string data) {
          on_event(type, std::move(data));
        }))
      end(oversized_message());
    else if (!session_->hold(held_, events_.unfinished_bytes()))
      end(crowded_message());
  }

  void on_complete() override { end("closed its event stream"); }
  void on_failure(const std::string& cause, bool /*was_sent*/) override {
    end("lost its event stream: " + cause);
  }

private:
  void ask_for_token(const http::head& response) {
    const oauth::server_refusal refused{response.status,
                                        oauth::read_challenge(response.get_all("www-authenticate")),
                                        token_, is_repeated_};
    auto go_on = [session = session_, initialize = initialize_,
                  refusal = refusal_](const std::optional<failure>& problem) {
      if (session->child && problem)
        tell(session->child,
             transfer_failed{initialize.transfer, transfer_fault::broken, *problem});
      else if (session->child)
        open_old_event_stream(session, initialize, refusal, true);
    };
    session_->abort(stream_transfer);
    session_->logins.on_refusal(session_->user, refused, std::move(go_on));
  }

  void on_event(std::string_view type, std::string data) {
    if (is_aborted() || !session_->child)
      return;
    if (type == "message" && session_->message_endpoint)
      return for_each_message(std::move(data), [this](const parsed_message& message) {
        pass_on(session_->child, message);
      });
    if (type != "endpoint" || session_->message_endpoint)
      return;
    auto endpoint = session_->endpoint;
    if (!endpoint.follow(data)) {
      refusal_.message = "named an endpoint at another origin, which would get its credentials";
      return end({});
    }
    session_->message_endpoint = std::move(endpoint);
    begin_transfer(session_, "POST", initialize_);
  }

  void end(std::string cause) {
    session_->abort(stream_transfer);
    if (session_->message_endpoint)
      session_->close(std::move(cause));
    else if (session_->child)
      tell(session_->child,
           transfer_failed{initialize_.transfer, transfer_fault::refused, refusal_});
  }

  upstream_session_ptr session_;
  to_server initialize_;
  failure refusal_;
  oauth::bearer_ptr token_;
  bool is_repeated_;
  http::sse_parser events_{limits::result_bytes};
  byte_budget::share held_;
};

} // namespace

void open_old_event_stream(const upstream_session_ptr& session, to_server initialize,
                           failure refusal, bool is_repeated) {
  const auto stream = std::make_shared<old_event_stream>(session, std::move(initialize),
                                                         std::move(refusal), is_repeated);
  session->transfers[stream_transfer] = stream;
  session->client->send(session->endpoint.origin(), stream);
}

} // namespace fleetgate
