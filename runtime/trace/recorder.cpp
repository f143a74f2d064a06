#include "runtime/trace/recorder.hpp"

#include "adapters/server/response.hpp"
#include "adapters/system/random.hpp"
#include "messages/actor.hpp"
#include "messages/child_messages.hpp"
#include "messages/control_messages.hpp"
#include "messages/graph_messages.hpp"
#include "messages/link_messages.hpp"
#include "messages/session_messages.hpp"
#include "runtime/trace/writer.hpp"

#include <spdlog/spdlog.h>

namespace fleetgate::trace {
namespace {

std::size_t bytes_in(const rpc_message_ptr& message) {
  return message->text().size();
}

std::size_t bytes_in(const bytes& text) {
  return text.size();
}

std::size_t bytes_in(const std::vector<std::string>& texts) {
  std::size_t sum = 0;
  for (const auto& text : texts)
    sum += sizeof(std::string) + text.size();
  return sum;
}

std::size_t bytes_in(const region_state& version) {
  return version.content ? version.content->size() * sizeof(node_claim) : 0;
}

template <class Message, class Payload>
std::size_t bytes_at(const std::any& held, Payload Message::* payload) {
  const auto* const message = std::any_cast<Message>(&held);
  return message != nullptr ? bytes_in(message->*payload) : 0;
}

std::size_t payload_bytes(const std::any& held, auto... payloads) {
  return (bytes_at(held, payloads) + ...);
}

/// Roughly what a step holds, and what it will take to write. A payload comes in, and goes out with
/// each message that is sent.
std::size_t weight_of(const step& taken) {
  const auto payload =
      payload_bytes(taken.message, &from_client::message, &start_call::request,
                    &from_server::message, &call_answered::answer, &call_progressed::notification,
                    &server_noticed::notification, &server_asked::request, &answer_server::body,
                    &batch_from_client::texts, &server_logged::lines, &region_changed::current);
  const std::size_t states = taken.spawned.size() + (taken.state.has_value() ? 1 : 0);
  return ((limits::kibibyte + payload) * (1 + taken.sent.size())) + (states * 8 * limits::kibibyte);
}

} // namespace

/// One trace, from its request to its last line.
class recorder::recording : public actor<recording, operator_handle> {
public:
  recording(birth origin, recorder& source, io_context& io, const supervisor_handle& supervisor,
            trace_order order)
    : actor(origin), source_(source), io_(io), stream_(std::move(order.stream)),
      writer_(secret{random_bytes(32)}, order.with_payloads) {
    stream_->read([this, alive = self()](std::string_view) { is_ending_ = true; },
                  [this, alive = self()](const std::string&) { is_ending_ = true; });
    tell(supervisor, control_request{order.caller, report_catalog{"trace"}, self()});
  }

  void on(const control_reply& reply) {
    if (const auto* const problem = std::get_if<failure>(&reply.report)) {
      fleetgate::response{*stream_}.send_problem(*problem);
      return finish();
    }
    stream_->output() << "HTTP/1.1 200 OK\r\nConnection: close\r\nCache-Control: no-store\r\n"
                         "Content-Type: application/jsonl\r\n\r\n";
    source_.resume();
    stream_->flush();
    write([this, catalog = std::get<catalog_report>(reply.report).catalog] {
      writer_.introduce(catalog);
    });
  }

private:
  void write_next() {
    const bool is_last = is_ending_ || source_.is_stopping_;
    if (!is_last && stream_->backlog() > limits::unread_trace_bytes)
      return pause();
    batch_ = source_.drain(is_last);
    if (batch_.steps.empty() && !batch_.overflowed && !is_last)
      return pause();
    is_complete_ = is_last;
    write([this] {
      for (const auto& taken : batch_.steps)
        writer_.add(taken);
      if (batch_.overflowed)
        writer_.add_gap();
      if (is_complete_)
        writer_.finish();
    });
  }

  /// The steps stay here, since the handles in them may be dropped only on their own loop.
  void write(std::function<void()> work) {
    const auto guarded_work = [this, work = std::move(work)] {
      try {
        work();
      } catch (const std::exception& fault) {
        spdlog::error("the trace ends here: {}", fault.what());
        is_complete_ = true;
      }
    };
    offload(io_, guarded_work, [this, alive = self()] {
      stream_->output() << bytes{writer_.take_text()};
      stream_->flush();
      if (is_complete_)
        return finish();
      if (std::exchange(batch_, {}).overflowed)
        source_.resume();
      pause();
    });
  }

  void pause() {
    constexpr milliseconds gathering_time{10};
    after(io_, gathering_time, [this, alive = self()] { write_next(); });
  }

  void finish() {
    source_.drain(true);
    source_.is_busy_ = false;
    batch_ = {};
    stream_->finish();
  }

  recorder& source_;
  io_context& io_;
  channel_ptr stream_;
  bool is_ending_ = false;
  // The writing thread has these to itself while it runs.
  writer writer_;
  batch batch_;
  bool is_complete_ = false;
};

void recorder::start(loop& home, io_context& io, const supervisor_handle& supervisor,
                     trace_order order) {
  if (!std::exchange(is_busy_, true)) {
    spawn<recording>(home, *this, io, supervisor, std::move(order));
    return;
  }
  fleetgate::response{*order.stream}.send_problem(
      {failure_code::rate_limited, "A trace is being recorded already; stop that one first", true});
  order.stream->finish();
}

void recorder::on_end(step done) {
  const auto weight = weight_of(done);
  const std::scoped_lock briefly{mutex_};
  if (done.take != take())
    return;
  queued_bytes_ += weight;
  queued_.overflowed = queued_bytes_ > limits::unwritten_step_bytes;
  if (queued_.overflowed)
    end_take();
  else
    queued_.steps.push_back(std::move(done));
}

void recorder::resume() {
  const std::scoped_lock briefly{mutex_};
  begin_take();
}

recorder::batch recorder::drain(bool is_last) {
  const std::scoped_lock briefly{mutex_};
  if (is_last)
    end_take();
  queued_bytes_ = 0;
  return std::exchange(queued_, {});
}

} // namespace fleetgate::trace
