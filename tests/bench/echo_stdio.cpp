#include "tests/bench/echo_stdio.hpp"

#include <fmt/os.h>

#include <array>
#include <cstddef>
#include <string>
#include <string_view>

#include <unistd.h>

namespace fleetgate::bench {
namespace {

/// All that a pipe holds.
constexpr std::size_t read_bytes = 65536;

/// Answers each whole line of `input`, and leaves in it only an unfinished one.
std::string answer_lines(echo_server& server, std::string& input) {
  std::string output;
  std::size_t start = 0;
  for (auto end = input.find('\n'); end != std::string::npos; end = input.find('\n', start)) {
    const auto line = std::string_view{input}.substr(start, end - start);
    if (server.answer(line, output) != echo_outcome::needs_no_answer)
      output += '\n';
    start = end + 1;
  }
  input.erase(0, start);
  return output;
}

void write_all(fmt::file& file, std::string_view bytes) {
  while (!bytes.empty())
    bytes.remove_prefix(file.write(bytes.data(), bytes.size()));
}

} // namespace

void serve_stdio(echo_server& server) {
  auto standard_input = fmt::file::dup(STDIN_FILENO);
  auto standard_output = fmt::file::dup(STDOUT_FILENO);
  std::array<char, read_bytes> block{};
  std::string input;
  while (const auto size = standard_input.read(block.data(), block.size())) {
    input.append(block.data(), size);
    // A long line comes in many blocks, and is searched only once.
    if (std::string_view{block.data(), size}.find('\n') != std::string_view::npos)
      write_all(standard_output, answer_lines(server, input));
  }
}

} // namespace fleetgate::bench
