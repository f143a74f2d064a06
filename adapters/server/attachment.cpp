#include "adapters/server/attachment.hpp"

#include "adapters/io/line_splitter.hpp"
#include "adapters/server/admission.hpp"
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
  attachment(birth origin, std::shared_ptr<gate> shared, audience who,
             std::optional<tool_mode> tools, channel_ptr stream)
    : actor(origin), gate_(std::move(shared)), profile_(who.caller.standing()), tools_(tools),
      stream_(std::move(stream)) {
    stream_->read([this, alive = self()](std::string_view data) { on_bytes(data); },
                  [this, alive = self()](const std::string&) { on_end(); });
    const secret seal{random_bytes(16)};
    tell(gate_->supervisor, open_session{std::move(who), exchange{self()}, seal});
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
        return pass_on(std::move(texts));
      auto parsed = rpc_message::parse(std::move(*line));
      if (!parsed)
        write(compose::refusal(parsed.error()));
      else if ((*parsed)->text().size() <= limits::request_bytes)
        pass_on(std::move(*parsed));
      else if ((*parsed)->is_request())
        write(compose::failure_answer(**parsed, compose::request_too_large()));
    });
    stream_->flush();
  }

  void pass_on(rpc_message_ptr message) {
    from_client single{std::move(message), {self(), ++last_exchange_}, {}, tools_};
    if (const auto problem = rate_refusal(single))
      return write(compose::failure_answer(*single.message, *problem));
    gate_->measured.spans.start(single);
    tell(session_, std::move(single));
  }

  void pass_on(std::vector<std::string> texts) {
    batch_from_client batch{std::move(texts), {self(), ++last_exchange_}};
    if (const auto problem = rate_refusal(batch))
      return write(compose::error({}, rpc_code::invalid_request, *problem));
    tell(session_, std::move(batch));
  }

  template <class Message>
  std::optional<failure> rate_refusal(const Message& message) {
    if (profile_.empty())
      return std::nullopt;
    return charge(*gate_, gate_->tokens.as_owner_with(profile_), message, now());
  }

  void on_end() {
    has_ended_ = true;
    if (session_)
      tell(std::exchange(session_, nullptr), close_session{});
  }

  void write(const splice& text) { stream_->output() << text << "\n"; }

  std::shared_ptr<gate> gate_;
  std::string profile_;
  std::optional<tool_mode> tools_;
  channel_ptr stream_;
  session_handle session_;
  /// Above the limit of a request, so that the refusal of one can name its id.
  line_splitter lines_{limits::result_bytes};
  std::uint64_t last_exchange_ = 0;
  bool has_ended_ = false;
};

} // namespace

void serve_attachment(loop& home, std::shared_ptr<gate> shared, audience who,
                      std::optional<tool_mode> tools, channel_ptr stream) {
  spawn<attachment>(home, std::move(shared), std::move(who), tools, std::move(stream));
}

} // namespace fleetgate
