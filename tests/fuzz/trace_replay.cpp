#include "messages/own_json.hpp"
#include "messages/text.hpp"
#include "runtime/trace/replay.hpp"
#include "tests/fuzz/targets.hpp"

#include <boost/algorithm/string/trim.hpp>
#include <boost/json.hpp>

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <limits>
#include <random>
#include <set>
#include <sstream>
#include <vector>

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer fixes the name.
extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t max_size);

namespace fleetgate::fuzz {
namespace {

/// The text that a client or a server sent, if the line is such a step.
boost::json::string* peers_message(boost::json::value& line) {
  for (const auto* const place : {"/got/from_client/message", "/got/from_server/message"}) {
    boost::json::error_code missing;
    if (auto* const text = line.find_pointer(place, missing))
      return text->if_string();
  }
  return nullptr;
}

/// Changes a trace value by value, as nearly every change of bytes stops at the JSON parser.
class trace_mutator {
public:
  explicit trace_mutator(unsigned seed) : random_(seed) {}

  std::size_t below(std::size_t bound) { return random_() % bound; }

  std::string mutate(std::string_view trace) {
    std::vector<std::string> lines;
    while (!trace.empty())
      lines.emplace_back(take_line(trace));
    const auto index = below(lines.size());
    auto other = parse_own_json(lines[below(lines.size())]);
    auto line = parse_own_json(lines[index]);
    if (auto* const message = peers_message(line); message != nullptr && below(4) != 0) {
      auto inner = parse_own_json(*message);
      change(any_part(inner), any_part(other));
      *message = boost::json::serialize(inner);
    } else {
      change(any_part(line), any_part(other));
    }
    lines[index] = boost::json::serialize(line);
    // A short trace is quick, and what a change breaks mostly comes soon after it.
    lines.resize(std::min(lines.size(), index + 1 + below(lines.size())));
    std::string text;
    for (const auto& kept : lines)
      text.append(kept).append("\n");
    return text;
  }

private:
  using value = boost::json::value;

  value& any_part(value& whole) {
    std::vector<value*> parts{&whole};
    for (std::size_t next = 0; next < parts.size(); ++next) {
      if (auto* const members = parts[next]->if_object())
        for (auto& member : *members)
          parts.push_back(&member.value());
      else if (auto* const elements = parts[next]->if_array())
        for (auto& element : *elements)
          parts.push_back(&element);
    }
    return *parts[below(parts.size())];
  }

  void change(value& part, const value& other) {
    using numbers = std::numeric_limits<std::int64_t>;
    if (below(4) == 0)
      part = below(2) == 0 ? other : nullptr;
    else if (part.is_bool())
      part = !part.get_bool();
    else if (part.is_number() && below(4) == 0)
      part = below(2) == 0 ? numbers::max() : numbers::min();
    else if (part.is_number())
      part = below(32);
    else if (part.is_string())
      change_text(part.get_string());
    else if (auto* const members = part.if_object(); members != nullptr && !members->empty())
      members->erase(members->begin() + below(members->size()));
    else if (auto* const elements = part.if_array())
      elements->resize(below(elements->size() + 2), other);
  }

  static void change_text(boost::json::string& text) {
    constexpr std::size_t room = 32;
    const auto size = text.size();
    text.resize(size + room);
    text.resize(LLVMFuzzerMutate(reinterpret_cast<std::uint8_t*>(text.data()), size, text.size()));
  }

  std::minstd_rand random_;
};

/// What the actors take on trust in a line: all but a peer's message, and what is only compared.
std::string trusted_part(boost::json::value line, std::size_t number) {
  if (auto* const members = line.if_object()) {
    members->erase("sent");
    members->erase("wake_by");
  }
  if (auto* const message = peers_message(line))
    message->clear();
  return std::to_string(number) + boost::json::serialize(line);
}

std::set<std::string> recorded_parts() {
  std::set<std::string> parts;
  for (const auto& entry : std::filesystem::directory_iterator{TRACES_DIRECTORY}) {
    std::ifstream file{entry.path()};
    std::size_t number = 0;
    for (std::string line; std::getline(file, line);)
      parts.insert(trusted_part(parse_own_json(line), number++));
  }
  return parts;
}

/// Actors trust their state and each other, and `fleetgate replay` explains the crash that an edit
/// of those can cause. So after such an edit, the next step loses its time: it is read, but not
/// run.
std::string safe_for_actors(std::string_view trace) {
  static const auto recorded = recorded_parts();
  std::string text;
  bool is_edited = false;
  for (std::size_t number = 0; !trace.empty(); ++number) {
    const auto written = take_line(trace);
    auto line = parse_own_json(boost::trim_copy(std::string{written}));
    is_edited = is_edited || !recorded.contains(trusted_part(line, number));
    if (is_edited && line.is_object() && line.get_object().erase("time") != 0)
      return text + boost::json::serialize(line);
    text.append(written).append(trace.empty() ? "" : "\n");
  }
  return text;
}

} // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer fixes the name.
extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t max_size, unsigned seed) {
  trace_mutator mutator{seed};
  if (size == 0 || mutator.below(8) == 0)
    return LLVMFuzzerMutate(data, size, max_size);
  const auto changed = mutator.mutate({reinterpret_cast<const char*>(data), size});
  return changed.copy(reinterpret_cast<char*>(data), max_size);
}

void trace_replay(std::string_view input) {
  std::istringstream lines{safe_for_actors(input)};
  const auto report = trace::replay(lines);
  if (!report) {
    const auto& message = report.error().message;
    expect(report.error().code == failure_code::invalid_input, "a damaged trace is invalid input");
    expect(!message.empty() && printable(message) == message, "a refusal is one line of text");
    return;
  }
  const auto line_count = std::ranges::count(input, '\n') + 1;
  expect(report->at("steps").to_number<std::int64_t>() < line_count, "each step has its line");
  if (const auto& difference = report->at("difference"); !difference.is_null())
    expect(difference.at("line").to_number<std::int64_t>() <= line_count,
           "a difference names a line of the trace");
}

} // namespace fleetgate::fuzz
