#include "adapters/cli/commands.hpp"
#include "adapters/cli/terminal.hpp"
#include "adapters/system/files.hpp"
#include "adapters/system/interruption.hpp"
#include "messages/own_json.hpp"
#include "messages/text.hpp"

#include <boost/json.hpp>
#include <fmt/format.h>

namespace fleetgate::commands {
namespace {

namespace json = boost::json;
using terminal::counted;
using terminal::say;
using terminal::text_at;

/// Copies a trace to its file, and remembers enough of it to find the last line.
class trace_copy final : public node_client::body_reader {
public:
  explicit trace_copy(std::string path) : path_(std::move(path)) {}

  std::optional<failure> on_begin(const descriptor& socket) override {
    auto opened = create_private(path_);
    if (!opened)
      return opened.error();
    file_ = std::move(*opened);
    // Any byte asks the node for the end.
    write_when_interrupted(socket);
    terminal::remark(fmt::format("Recording to {}. Press Ctrl-C to stop.", path_));
    return std::nullopt;
  }

  std::optional<failure> on_piece(std::string_view piece) override {
    constexpr std::size_t longest_last_line = 200;
    if (!write_all(file_.number(), piece))
      return failure{failure_code::invalid_input,
                     fmt::format("cannot write {}: {}", path_, system_message())};
    tail_ += piece.substr(piece.size() - std::min(piece.size(), longest_last_line));
    tail_.erase(0, tail_.size() - std::min(tail_.size(), longest_last_line));
    return std::nullopt;
  }

  [[nodiscard]] json::value last_line() const {
    return parse_own_json(std::string_view{tail_}.substr(tail_.rfind('\n', tail_.size() - 2) + 1));
  }

private:
  std::string path_;
  descriptor file_;
  std::string tail_;
};

void remark_on_gaps(const json::value& summary) {
  if (const auto gaps = summary.at("gaps").to_number<std::int64_t>(); gaps > 0)
    say(fmt::format("The trace has {}, where steps came faster than they could be written.",
                    counted(gaps, "gap")));
}

std::string steps_of(const json::value& summary) {
  return counted(summary.at("steps").to_number<std::int64_t>(), "step");
}

void print_replay(const json::value& replayed) {
  if (const auto& found = replayed.at("difference"); found.is_null()) {
    say(fmt::format("Replayed {}: the actors answered as recorded.", steps_of(replayed)));
  } else {
    say(fmt::format("Line {}: {} got {}, and differs at {}", text_at(found, "/line"),
                    text_at(found, "/actor"), text_at(found, "/got"), text_at(found, "/at")));
    say("  recorded: " + text_at(found, "/recorded"));
    say("  replayed: " + text_at(found, "/replayed"));
  }
  remark_on_gaps(replayed);
  if (replayed.at("ends_early") == true)
    say("The trace ends early: its recording was cut off.");
  if (replayed.at("generations_checked") == false)
    say("Generations were not checked, as a secret was taken out of what they hash.");
}

} // namespace

status trace(const context& command, const std::string& path, bool with_payloads) {
  trace_copy copy{path};
  if (auto problem = command.node.stream(
          {"POST", {"trace"}, {}, {{"payloads", with_payloads ? "true" : "false"}}}, copy))
    return *problem;
  const auto last = copy.last_line();
  if (!last.is_object() || !last.get_object().contains("end"))
    return failure{failure_code::node_unavailable,
                   fmt::format("the node has gone; {} has the trace up to there", path)};
  const auto& summary = last.at("end");
  if (command.as_json) {
    terminal::json(summary);
  } else {
    say(fmt::format("Recorded {}. To run them again: fleetgate replay {}", steps_of(summary),
                    shell_word(path)));
    remark_on_gaps(summary);
  }
  return 0;
}

status replay(const context& command, const std::function<outcome<json::value>()>& run) {
  // Actors trust their own state, which an edit can make into one that they never have.
  explain_crashes("fleetgate: the actors crashed on this trace; it is damaged, or was written by "
                  "another version [invalid-input]\n");
  const auto replayed = run();
  if (!replayed)
    return replayed.error();
  if (command.as_json)
    terminal::json(*replayed);
  else
    print_replay(*replayed);
  return replayed->at("difference").is_null() ? 0 : 1;
}

} // namespace fleetgate::commands
