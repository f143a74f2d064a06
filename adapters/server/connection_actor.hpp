#pragma once

#include "adapters/server/admission.hpp"
#include "adapters/server/connection.hpp"
#include "adapters/server/relay.hpp"
#include "messages/actor.hpp"

namespace fleetgate {

/// One HTTP client. connection.cpp reads its requests, connection_intents.cpp does what they ask,
/// and connection_forwarding.cpp passes on those that are for another node.
class connection : public actor<connection, client_handle>, private http::parser::events {
public:
  connection(birth origin, std::shared_ptr<gate> shared, channel_ptr stream, seat_ptr seat)
    : actor(origin), gate_(std::move(shared)), stream_(std::move(stream)), seat_(std::move(seat)) {}

  void on(start_up order);
  void on(const to_client& message);
  void on(session_opened opened);
  void on(const session_refused& refused);
  void on(const control_reply& answer);
  void on(wake_up notice);
  void on_idle();
  void recover(const failure& problem);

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

  static int status_of(answer_status status);
  void end_without_message(const intent::converse& talk, answer_status status);

  void on_bytes(std::string_view data);
  void on_head(const http::head& request) override;
  void on_body(std::string_view piece) override;
  bool keep_seat();
  bool make_room(std::size_t body_bytes);
  std::string take_body();
  void on_complete() override;
  void admit_again();
  void serve(std::string body);
  void serve_here(std::string body);
  void on_malformed(const std::string& cause, bool is_too_large) override;
  [[nodiscard]] std::size_t body_limit() const;
  [[nodiscard]] const verified_caller& caller() const;
  bool is_still_proved();
  intent::any read_intent(const http::head& request, std::string body);
  void refuse(const refusal& refused);
  void turn_away(const refusal& refused);

  void carry_out(const intent::answered& done);
  void carry_out(const intent::forbidden& refused);
  void carry_out(intent::converse& talk);
  void carry_out(const intent::end_session& ending);
  void carry_out(intent::control& order);
  void carry_out(const intent::follow& order);
  void send_next(intent::follow& order, const control_report& report);
  void carry_out(const intent::chain& order);
  void carry_out(const intent::errand& work);
  void go_on(intent::sequel next);
  void carry_out(oauth::visit& request);
  void carry_out(const intent::record& order);
  void carry_out(const intent::attach& order);
  void carry_out(cluster::child_wanted& wanted);
  session_lease find_legacy(std::string_view id);
  void converse_with(session_lease lease);

  void serve_in_cluster(std::string body);
  void forward(std::vector<detour> detours, const bytes& body);
  void give_up_on_relay();

  void advance();
  void enter(stage next);
  void hang_up();
  void release_session();

  std::shared_ptr<gate> gate_;
  channel_ptr stream_;
  seat_ptr seat_;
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
  byte_budget::share body_share_;
  intent::any intent_;
  /// For whom the supervisor is opening a session.
  std::optional<audience> opening_;
  session_lease lease_;
  std::weak_ptr<relay> relay_;
  std::uint64_t exchange_ = 0;
};

} // namespace fleetgate
