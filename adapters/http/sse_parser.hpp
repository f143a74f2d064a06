#pragma once

#include "messages/time.hpp"

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace fleetgate::http {

/// Reads server-sent events as the HTML standard defines them: lines end in LF, CRLF or CR, and an
/// event's data may span lines.
class sse_parser {
public:
  using handler = std::function<void(std::string_view type, std::string data)>;

  explicit sse_parser(std::size_t max_event_bytes) : max_event_bytes_(max_event_bytes) {}

  /// Calls `on_event` for each event that has data. Returns false once one has passed the limit.
  bool feed(std::string_view input, const handler& on_event);

  [[nodiscard]] std::size_t unfinished_bytes() const {
    return name_.size() + value_.size() + data_.size();
  }

  /// The id of the last whole event, from which the stream can be resumed.
  [[nodiscard]] const std::string& last_id() const { return last_id_; }
  /// How long the server wants its client to wait before it resumes.
  [[nodiscard]] std::optional<milliseconds> retry() const { return retry_; }

private:
  enum class place : std::uint8_t { name, before_value, value };

  void read_within_line(std::string_view piece);
  void end_line(const handler& on_event);

  std::size_t max_event_bytes_;
  place place_ = place::name;
  std::string name_;
  /// Of any field but `data`.
  std::string value_;
  std::string type_;
  std::string id_;
  std::string last_id_;
  std::optional<milliseconds> retry_;
  /// Values go straight in, so that a large one is copied once.
  std::string data_;
  bool after_carriage_return_ = false;
  bool is_first_line_ = true;
};

} // namespace fleetgate::http
