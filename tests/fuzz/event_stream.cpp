#include "adapters/http/sse_parser.hpp"
#include "messages/text.hpp"
#include "tests/fuzz/targets.hpp"

#include <boost/algorithm/string/replace.hpp>

#include <algorithm>
#include <utility>
#include <vector>

namespace fleetgate::fuzz {
namespace {

constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";

struct stream_reading {
  /// Each one's type and data.
  std::vector<std::pair<std::string, std::string>> events;
  std::string last_id;
  std::optional<milliseconds> retry;
  bool is_refused = false;

  bool operator==(const stream_reading&) const = default;
};

stream_reading read_in_pieces(std::string_view input, std::size_t piece_bytes,
                              std::size_t max_event_bytes) {
  stream_reading seen;
  http::sse_parser parser{max_event_bytes};
  for (std::size_t start = 0; start < input.size() && !seen.is_refused; start += piece_bytes) {
    // In memory of just its size, so that a look beyond a piece is caught.
    const auto part = input.substr(start, piece_bytes);
    const std::vector<char> piece(part.begin(), part.end());
    seen.is_refused =
        !parser.feed({piece.data(), piece.size()}, [&](std::string_view type, std::string data) {
          seen.events.emplace_back(type, std::move(data));
        });
  }
  seen.last_id = parser.last_id();
  seen.retry = parser.retry();
  return seen;
}

/// The HTML standard's steps, on whole lines. Like the gateway, it drops the empty lines that begin
/// an event's data, a `data` without a colon, and an id that could not go into a header.
stream_reading read_by_the_standard(std::string_view input) {
  std::string text{input.substr(input.starts_with(byte_order_mark) ? byte_order_mark.size() : 0)};
  boost::replace_all(text, "\r\n", "\n");
  std::ranges::replace(text, '\r', '\n');
  stream_reading seen;
  std::string data;
  std::string_view type;
  std::string_view id;
  for (std::string_view rest = text; rest.find('\n') != std::string_view::npos;) {
    const auto line = take_line(rest);
    const auto name = line.substr(0, line.find(':'));
    auto value = line.substr(std::min(name.size() + 1, line.size()));
    value.remove_prefix(value.starts_with(' ') ? 1 : 0);
    if (line.starts_with("data:")) {
      data.append(data.empty() ? "" : "\n").append(value);
    } else if (name == "event") {
      type = value;
    } else if (name == "id" && printable(value) == value) {
      id = value;
    } else if (const auto pause = to_number<std::uint32_t>(value); name == "retry" && pause) {
      seen.retry = milliseconds{*pause};
    } else if (line.empty()) {
      seen.last_id = id;
      if (!data.empty())
        seen.events.emplace_back(type.empty() ? "message" : type, std::exchange(data, {}));
      type = {};
    }
  }
  return seen;
}

void check_limit(std::string_view input, std::size_t piece_bytes, const stream_reading& unlimited) {
  constexpr std::size_t max_event_bytes = 48;
  const auto limited = read_in_pieces(input, input.size(), max_event_bytes);
  expect(limited.is_refused || limited == unlimited, "a limit changes nothing until it is passed");
  for (const auto& [type, data] : limited.events)
    expect(data.size() <= max_event_bytes, "no event is larger than the limit");
  // The mark counts towards the limit only until the first colon has come.
  expect(input.starts_with(byte_order_mark) ||
             read_in_pieces(input, piece_bytes, max_event_bytes) == limited,
         "a stream is refused at the same event wherever it is cut");
}

} // namespace

void event_stream(std::string_view input) {
  const auto whole = read_in_pieces(input, input.size(), input.size());
  expect(whole == read_by_the_standard(input), "the events are those of the HTML standard");
  const auto piece_bytes = 2 + (input.size() % 31);
  for (const auto size : {std::size_t{1}, piece_bytes})
    expect(read_in_pieces(input, size, input.size()) == whole,
           "a stream reads the same wherever it is cut");
  check_limit(input, piece_bytes, whole);
}

} // namespace fleetgate::fuzz
