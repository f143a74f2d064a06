#pragma once

#include "runtime/trace/encoder.hpp"

#include <string>

namespace fleetgate::trace {

/// Makes the lines of a trace. docs/inspection.md has the format.
class writer {
public:
  /// `key` makes the aliases, and must be known to nobody.
  writer(secret key, bool with_payloads);

  void introduce(const std::shared_ptr<const snapshot>& catalog);
  void add(const step& taken);
  /// Steps are missing here.
  void add_gap();
  void finish();

  /// The lines that are new since the last call.
  std::string take_text() { return std::exchange(text_, {}); }

private:
  void add_shared();
  void add_line(const boost::json::object& line);

  encoder encoder_;
  std::string text_;
  std::uint64_t steps_ = 0;
  std::uint64_t gaps_ = 0;
  bool has_said_changed_ = false;
};

} // namespace fleetgate::trace
