#include "adapters/http/sse_parser.hpp"

#include "messages/bytes.hpp"
#include "messages/text.hpp"

#include <algorithm>
#include <utility>

namespace fleetgate::http {
namespace {

constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";

} // namespace

bool sse_parser::feed(std::string_view input, const handler& on_event) {
  // Each search is repeated only once its find has been passed, so the input is read once.
  auto line_feed = input.find('\n');
  auto carriage_return = input.find('\r');
  for (std::size_t position = 0; position < input.size();) {
    if (std::exchange(after_carriage_return_, false) && input[position] == '\n')
      ++position;
    if (line_feed < position)
      line_feed = input.find('\n', position);
    if (carriage_return < position)
      carriage_return = input.find('\r', position);
    const auto end = std::min({line_feed, carriage_return, input.size()});
    read_within_line(input.substr(position, end - position));
    if (unfinished_bytes() > max_event_bytes_)
      return false;
    if (end < input.size()) {
      after_carriage_return_ = end == carriage_return;
      end_line(on_event);
    }
    position = end + 1;
  }
  return true;
}

void sse_parser::read_within_line(std::string_view piece) {
  if (place_ == place::name) {
    const auto colon = piece.find(':');
    name_ += piece.substr(0, colon);
    if (colon == std::string_view::npos)
      return;
    if (is_first_line_ && name_.starts_with(byte_order_mark))
      name_.erase(0, byte_order_mark.size());
    if (name_ == "data" && !data_.empty())
      data_ += '\n';
    piece.remove_prefix(colon + 1);
    place_ = place::before_value;
  }
  if (place_ == place::before_value && !piece.empty()) {
    piece.remove_prefix(piece.starts_with(' ') ? 1 : 0);
    place_ = place::value;
  }
  append_arriving(name_ == "data" ? data_ : value_, piece, max_event_bytes_);
}

void sse_parser::end_line(const handler& on_event) {
  const bool is_blank = place_ == place::name && name_.empty();
  if (name_ == "event")
    type_ = value_;
  else if (name_ == "id" && printable(value_) == value_)
    id_ = value_;
  else if (const auto pause = to_number<std::uint32_t>(value_); name_ == "retry" && pause)
    retry_ = milliseconds{*pause};
  place_ = place::name;
  name_.clear();
  value_.clear();
  is_first_line_ = false;
  if (!is_blank)
    return;
  auto data = std::exchange(data_, {});
  const auto type = std::exchange(type_, {});
  last_id_ = id_;
  if (!data.empty())
    on_event(type.empty() ? "message" : type, std::move(data));
}

} // namespace fleetgate::http
