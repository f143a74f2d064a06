#include "adapters/server/graph_endpoint.hpp"

#include "adapters/config/word_list.hpp"
#include "adapters/http/mcp_headers.hpp"
#include "adapters/server/response.hpp"
#include "adapters/system/wall_clock.hpp"
#include "messages/text.hpp"

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace fleetgate::rest {
namespace {

/// By question.
constexpr std::array graph_parameters{
    config::word_list{"directory min_confidence at limit cursor type health q"},
    config::word_list{"directory min_confidence at limit cursor depth direction"},
    config::word_list{"directory min_confidence at from to"},
    config::word_list{"directory min_confidence at limit cursor"},
    config::word_list{"directory min_confidence limit cursor from to"},
    config::word_list{"directory snapshot"},
};

/// Each reader gives what the value must be, if it is not.
using expectation = std::optional<std::string>;

template <class Enum>
expectation read_word(const std::string& word, Enum& value) {
  if (boost::describe::enum_from_string(word.c_str(), value))
    return std::nullopt;
  std::vector<std::string_view> words;
  boost::mp11::mp_for_each<boost::describe::describe_enumerators<Enum>>(
      [&](auto known) { words.emplace_back(known.name); });
  return fmt::format("among: {}", fmt::join(words, ", "));
}

template <class Enum>
expectation read_words(const std::string& list, std::set<Enum>& values) {
  std::vector<std::string> words;
  for (const auto& word : boost::split(words, list, boost::is_any_of(","))) {
    Enum value{};
    if (auto expected = read_word(word, value))
      return expected;
    values.insert(value);
  }
  return std::nullopt;
}

template <class Number>
expectation read_number(const std::string& text, Number& value, Number least, Number most) {
  const auto number = to_number<Number>(text);
  if (!number || !(*number >= least && *number <= most))
    return fmt::format("a number from {} to {}", least, most);
  value = *number;
  return std::nullopt;
}

expectation read_time(std::string text, std::optional<wall_ms>& value) {
  const auto now = wall_now();
  // A query turns the "+" of a zone into a space.
  std::ranges::replace(text, ' ', '+');
  auto time = from_timestamp(text);
  // A bare number could as well be meant as seconds since 1970.
  if (const auto age = to_duration(text); age && !to_number<std::uint64_t>(text))
    time = now - *age;
  if (!time || *time > now + limits::clock_skew)
    return "a past time such as 2027-01-02T15:04:05Z, or an age such as 90s, 15m, 12h or 3d";
  value = std::min(*time, now).time_since_epoch().count();
  return std::nullopt;
}

expectation read_parameter(std::string_view name, const std::string& value, query_graph& query) {
  const bool is_diff = query.question == graph_question::diff;
  if (name == "min_confidence")
    return read_number(value, query.min_confidence, 0.0, 1.0);
  if (name == "limit")
    return read_number<std::size_t>(value, query.limit, 1, limits::largest_graph_page);
  if (name == "depth")
    return read_number<std::size_t>(value, query.depth, 1, limits::graph_depth);
  if (name == "direction")
    return read_word(value, query.direction);
  if (name == "type")
    return read_words(value, query.types);
  if (name == "health")
    return read_words(value, query.healths);
  if (name == "at" || (is_diff && name == "to"))
    return read_time(value, query.at);
  if (is_diff && name == "from")
    return read_time(value, query.earlier);
  if (name == "snapshot") {
    query.wants_snapshot = value == "true";
    return query.wants_snapshot || value == "false" ? expectation{} : "true or false";
  }
  for (const auto& [key, text] : {std::pair{"from", &query.subject},
                                  {"to", &query.target},
                                  {"q", &query.text},
                                  {"cursor", &query.cursor}})
    if (name == key)
      *text = value;
  return std::nullopt;
}

outcome<query_graph> read_graph_query(const rest_call& call, graph_question question) {
  query_graph query{.question = question, .subject = call.name, .directory = call.directory};
  if (question == graph_question::blast_radius)
    query.min_confidence = limits::trusted_confidence;
  for (const auto& [name, value, has_value] : call.query) {
    if (!graph_parameters.at(static_cast<std::size_t>(question)).contains(name))
      return failure{
          .message = fmt::format(R"("{}" is no parameter of this query)", printable(name, 100))};
    if (const auto expected = read_parameter(name, value, query))
      return failure{.message = fmt::format(R"("{}" must be {})", name, *expected)};
  }
  if (question == graph_question::path && (query.subject.empty() || query.target.empty()))
    return failure{.message = R"(A path needs "from" and "to")"};
  if (question == graph_question::diff &&
      (!query.earlier || (query.at && query.at < query.earlier)))
    return failure{.message = R"(A diff needs "from", and it must be before "to")"};
  return query;
}

intent::any send_report(control_command command) {
  return intent::control{std::move(command), [](response& reply, const control_report& answer) {
                           reply.add_header("Cache-Control", "no-store");
                           reply.send(200, http::json_type,
                                      splice{} << std::get<graph_report>(answer).json);
                         }};
}

std::vector<stream_event> take_news(const control_report& answer, control_command& next) {
  const auto& events = std::get<graph_news>(answer).events;
  if (!events.empty())
    std::get<query_graph>(next).cursor = events.back().id;
  return events;
}

} // namespace

rest_plan ask_graph(const rest_call& call, graph_question question) {
  auto query = read_graph_query(call, question);
  if (!query)
    return query.error();
  if (question != graph_question::stream)
    return send_report(std::move(*query));
  query->cursor = call.head.get("last-event-id");
  return intent::any{intent::follow{std::move(*query), take_news}};
}

rest_plan put_region(const rest_call& call) {
  if (!is_plain_name(call.name))
    return failure{.message =
                       fmt::format("A region's name takes 1 to {} letters, digits and _ - . @",
                                   limits::plain_name_length)};
  return send_report(push_region{call.name, bytes{call.body}});
}

rest_plan delete_region(const rest_call& call) {
  return send_report(push_region{call.name});
}

} // namespace fleetgate::rest
