#include "adapters/server/attachment.hpp"

#include "adapters/io/line_splitter.hpp"
#include "adapters/server/response.hpp"
#include "adapters/system/random.hpp"
#include "messages/actor.hpp"
#include "messages/control_messages.hpp"
#include "messages/session_messages.hpp"
#include "messages/wire/compose.hpp"

namespace fleetgate {
namespace {

class attachment : public actor<attachment, client_handle> {
public:
  attachment(birth origin, const supervisor_handle& supervisor, audience who, channel_ptr stream)
    : actor(origin), stream_(std::move(stream)) {
    stream_->read([this, alive = self()](std::string_view data) { on_bytes(data); },
                  [this, alive = self()](const std::string&) { on_end(); });
    const secret seal{random_bytes(16)};
    tell(supervisor, open_session{std::move(who), exchange{self()}, seal});
  }

  /// The other side sends nothing until it has read this.
  void on(session_opened opened) {
    session_ = std::move(opened.session);
    if (has_ended_)
      return on_end();
    tell(session_, open_stream{{self(), ++last_exchange_}});
    stream_->output() << "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: "
                      << attachment_protocol << "\r\n\r\n";
  }

  void on(const session_refused& refused) {
    fleetgate::response{*stream_}.send_problem(refused.problem);
    stream_->finish();
  }

  void on(const to_client& message) {
    if (!message.text.empty())
      write(message.text);
  }

  /// An attachment asks the supervisor for nothing else.
  void on(const control_reply& /*reply*/) {}

  void on_idle() { stream_->flush(); }

private:
  void on_bytes(std::string_view data) {
    if (!session_)
      return;
    lines_.feed(data, [this](std::optional<std::string> line) {
      if (!line)
        return write(compose::too_large());
      if (auto texts = split_batch(*line); !texts.empty() && line->size() <= limits::request_bytes)
        return tell(session_, batch_from_client{std::move(texts), {self(), ++last_exchange_}});
      auto parsed = rpc_message::parse(std::move(*line));
      if (!parsed)
        write(compose::refusal(parsed.error()));
      else if ((*parsed)->text().size() <= limits::request_bytes)
        tell(session_, from_client{std::move(*parsed), {self(), ++last_exchange_}});
      else if ((*parsed)->is_request())
        write(compose::failure_answer(**parsed, compose::request_too_large()));
    });
    stream_->flush();
  }

  void on_end() {
    has_ended_ = true;
    if (session_)
      tell(std::exchange(session_, nullptr), close_session{});
  }

  void write(const splice& text) { stream_->output() << text << "\n"; }

  channel_ptr stream_;
  session_handle session_;
  /// Above the limit of a request, so that the refusal of one can name its id.
  line_splitter lines_{limits::result_bytes};
  std::uint64_t last_exchange_ = 0;
  bool has_ended_ = false;
};

} // namespace

void serve_attachment(loop& home, const supervisor_handle& supervisor, audience who,
                      channel_ptr stream) {
  spawn<attachment>(home, supervisor, std::move(who), std::move(stream));
}

} // namespace fleetgate
