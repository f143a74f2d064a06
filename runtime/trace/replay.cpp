#include "runtime/trace/replay.hpp"

#include "adapters/system/descriptor.hpp"
#include "messages/own_json.hpp"
#include "messages/text.hpp"
#include "messages/version.hpp"
#include "runtime/trace/comparison.hpp"
#include "runtime/trace/encoder.hpp"

#include <boost/algorithm/string/trim.hpp>
#include <boost/json.hpp>
#include <fmt/format.h>

#include <fstream>

namespace fleetgate::trace {
namespace {

namespace json = boost::json;

failure invalid(std::string message) {
  return {failure_code::invalid_input, std::move(message)};
}

void add_shared(shared_table& table, json::object line) {
  table[line.at("shared").to_number<std::uint64_t>()] = std::move(line.at("value"));
}

class player {
public:
  explicit player(bool has_payloads) : encoder_({}, has_payloads) {}

  /// Returns whether to go on. Throws if the line is not what the format says.
  bool play(json::object line, std::uint64_t number) {
    ends_early_ = !line.contains("end");
    if (line.contains("step"))
      check_step(line, number);
    else if (line.contains("shared"))
      add_shared(recorded_, std::move(line));
    else if (line.contains("state"))
      actors_.revive(line);
    else if (line.contains("gap"))
      ++gaps_;
    else if (line.contains("definitions_changed"))
      checks_generations_ = false;
    else if (line.at("end").at("steps") != steps_)
      throw std::invalid_argument{"steps before it are missing"};
    return difference_.is_null();
  }

  [[nodiscard]] json::value report() const {
    return json::object{{"steps", steps_},
                        {"gaps", gaps_},
                        {"ends_early", ends_early_ && difference_.is_null()},
                        {"generations_checked", checks_generations_},
                        {"difference", difference_}};
  }

private:
  void check_step(const json::object& line, std::uint64_t number) {
    if (line.at("step") != ++steps_)
      throw std::invalid_argument{fmt::format("step {} should stand here", steps_)};
    const auto actor = actors_.name_of_actor(line.at("actor").to_number<std::uint64_t>());
    if (!checks_generations_ && actor.starts_with("generation"))
      return;
    const json::value replayed = encoder_.effects(actors_.perform(line));
    for (auto& value : encoder_.take_shared())
      add_shared(replayed_, std::move(value));
    json::object recorded;
    for (const auto* const effect : {"fault", "sent", "spawned", "wake_by"})
      if (line.contains(effect))
        recorded[effect] = line.at(effect);
    if (const auto found = compare_.between(json::value(std::move(recorded)), replayed))
      difference_ = json::object{{"line", number},
                                 {"actor", actor},
                                 {"got", line.at("got").as_object().begin()->key()},
                                 {"at", found->at},
                                 {"recorded", found->recorded},
                                 {"replayed", found->replayed}};
  }

  encoder encoder_;
  shared_table recorded_;
  shared_table replayed_;
  stage actors_{recorded_, encoder_.names()};
  comparison compare_{recorded_, replayed_, encoder_.names()};
  std::uint64_t steps_ = 0;
  std::uint64_t gaps_ = 0;
  bool ends_early_ = true;
  bool checks_generations_ = true;
  json::value difference_;
};

/// Gives whether the trace has payloads.
outcome<bool> read_header(std::string_view line) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (line.starts_with(byte_order_mark))
    line.remove_prefix(byte_order_mark.size());
  const auto header = parse_own_json(line);
  const auto* const members = header.if_object();
  if (members == nullptr || !members->contains("trace") || !members->contains("payloads"))
    return invalid(
        R"(it is no trace: its first line is not UTF-8 JSON with "trace" and "payloads")");
  if (members->at("trace") != format_version)
    return invalid(fmt::format("its format is {}, and Fleetgate {} knows only {}",
                               printable(json::serialize(members->at("trace")), 20),
                               product_version(), format_version));
  return members->at("payloads") == true;
}

} // namespace

outcome<json::value> replay(std::istream& lines) {
  std::optional<player> run;
  std::string text;
  for (std::uint64_t number = 1; std::getline(lines, text); ++number) {
    if (boost::trim(text); text.empty())
      continue;
    if (!run) {
      const auto has_payloads = read_header(text);
      if (!has_payloads)
        return has_payloads.error();
      run.emplace(*has_payloads);
      continue;
    }
    auto line = parse_own_json(text);
    // A recording that was cut off can end in the middle of a line.
    if (!line.is_object() && lines.eof())
      break;
    if (!line.is_object())
      return invalid(fmt::format("line {} is not a JSON object", number));
    try {
      if (!run->play(std::move(line.get_object()), number))
        break;
    } catch (const std::exception& fault) {
      // Boost.JSON adds the place in its own source.
      const std::string_view cause = fault.what();
      return invalid(fmt::format("line {} is damaged: {}", number,
                                 printable(cause.substr(0, cause.find(" [")), 200)));
    }
  }
  return run ? outcome<json::value>{run->report()} : invalid("it is empty");
}

outcome<json::value> replay_file(const std::string& path) {
  std::ifstream file{path};
  if (file.peek(); file.fail() || file.bad())
    return invalid(fmt::format("cannot read {}: {}", path, system_message()));
  auto report = replay(file);
  if (!report)
    return invalid(fmt::format("{}: {}", path, report.error().message));
  return report;
}

} // namespace fleetgate::trace
