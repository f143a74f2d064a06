#include "messages/bytes.hpp"

#include "messages/limits.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace fleetgate {

bytes::bytes(std::string text) {
  const auto owner = std::make_shared<const std::string>(std::move(text));
  *this = bytes{owner, *owner};
}

void append_arriving(std::string& message, std::string_view piece, std::size_t most_bytes) {
  const auto size = message.size() + piece.size();
  if (size > std::max(message.capacity(), 2 * limits::small_message_bytes))
    message.reserve(size > limits::large_message_bytes ? most_bytes : limits::large_message_bytes);
  message += piece;
}

splice& splice::operator<<(const bytes& payload) {
  if (!worth_sharing(payload.view()))
    return *this << payload.view();
  shared_.push_back({copied_.size(), payload});
  shared_bytes_ += payload.size();
  return *this;
}

splice& splice::operator<<(const splice& other) {
  for (const auto& [offset, payload] : other.shared_)
    shared_.push_back({copied_.size() + offset, payload});
  shared_bytes_ += other.shared_bytes_;
  return *this << other.copied_;
}

void splice::clear() {
  copied_.clear();
  if (worth_sharing({copied_.data(), copied_.capacity()}))
    copied_.shrink_to_fit();
  shared_.clear();
  shared_bytes_ = 0;
}

std::string splice::str() const {
  std::string text;
  text.reserve(size());
  for_each_piece([&](std::string_view piece) { text += piece; });
  return text;
}

bool splice::worth_sharing(std::string_view payload) {
  return payload.size() > limits::copied_payload_bytes;
}

splice& splice::append_number(std::uint64_t number) {
  const fmt::format_int digits{number};
  return *this << std::string_view{digits.data(), digits.size()};
}

} // namespace fleetgate
