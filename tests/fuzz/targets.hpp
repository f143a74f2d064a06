#pragma once

#include <cstdio>
#include <cstdlib>
#include <string_view>

/// Each target gives one input to a parser, and aborts if a rule about it does not hold.
namespace fleetgate::fuzz {

void envelope(std::string_view input);
void event_stream(std::string_view input);
void import_dialects(std::string_view input);
void trace_replay(std::string_view input);
void uri_templates(std::string_view input);

inline void expect(bool holds, const char* rule) {
  if (holds)
    return;
  static_cast<void>(std::fprintf(stderr, "This rule is broken: %s\n", rule));
  std::abort();
}

/// Removes the first line from `input`, and gives it without its end.
inline std::string_view take_line(std::string_view& input) {
  const auto line = input.substr(0, input.find('\n'));
  input.remove_prefix(line.size() < input.size() ? line.size() + 1 : line.size());
  return line;
}

} // namespace fleetgate::fuzz
