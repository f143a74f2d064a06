#pragma once

#include "tests/bench/era.hpp"

#include <simdjson.h>

#include <cstdint>
#include <string>
#include <string_view>

namespace fleetgate::bench {

/// What became of a message, as far as a transport has to know.
enum class echo_outcome : std::uint8_t {
  answered,
  session_opened,
  needs_no_answer,
  malformed,
  unknown_method,
};

/// An MCP server, without I/O, whose one tool `echo` returns its `message` argument as text. After
/// that come the size of `filler`, if it was given and is intact, and `result_bytes` of filler.
class echo_server {
public:
  /// If `listed` is not empty, it is a JSON array of tools to list in the place of `echo`.
  echo_server(era spoken, std::string_view listed);

  /// Appends to `output` the answer to one JSON-RPC message, if it needs one.
  echo_outcome answer(std::string_view message, std::string& output);

private:
  echo_outcome answer_request(std::string_view id, std::string_view method,
                              simdjson::dom::element request, std::string& output) const;
  void answer_call(std::string_view id, simdjson::dom::element request, std::string& output) const;

  era era_;
  std::string tool_list_;
  simdjson::dom::parser parser_;
};

} // namespace fleetgate::bench
