#pragma once

#include "adapters/io/channel.hpp"
#include "messages/failure.hpp"

#include <boost/json/value.hpp>

#include <string>
#include <string_view>

namespace fleetgate {

/// Writes one connection's responses, one at a time.
class response {
public:
  explicit response(channel& stream) : stream_(stream) {}

  /// Begins the response to the next request.
  void reset(bool keep_alive, bool can_chunk);

  [[nodiscard]] bool is_streaming() const { return stage_ == stage::streaming; }
  [[nodiscard]] bool is_done() const { return stage_ == stage::done; }
  [[nodiscard]] bool keeps_alive() const { return keep_alive_; }

  void add_header(std::string_view name, std::string_view value);

  void send(int status);
  void send(int status, std::string_view content_type, const splice& body);
  void send_json(int status, const boost::json::value& body);

  /// As RFC 9457 has it, with the status that the failure's code stands for.
  void send_problem(const failure& problem);
  void send_problem(int status, const failure& problem);

  /// These begin an event stream if none has begun.
  void send_event(const splice& message, std::string_view id, std::string_view name = "message");
  void send_heartbeat();
  void end_stream();

  /// For another node's response, whose headers have been added. `end_stream` ends it.
  void begin_copy(int status, std::optional<std::uint64_t> length);
  void copy(std::string_view piece);

private:
  enum class stage : std::uint8_t { unsent, streaming, done };

  splice& write_head(int status);
  void write_chunk(std::string_view before, const splice& middle, std::string_view after);

  channel& stream_;
  std::string headers_;
  stage stage_ = stage::unsent;
  bool keep_alive_ = true;
  bool can_chunk_ = true;
};

int status_for(failure_code code);

} // namespace fleetgate
