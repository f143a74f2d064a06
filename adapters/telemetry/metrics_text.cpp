#include "adapters/telemetry/metrics_text.hpp"

#include "adapters/system/wall_clock.hpp"
#include "messages/text.hpp"
#include "messages/version.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <boost/json.hpp>
#include <fmt/format.h>

namespace fleetgate {
namespace {

namespace json = boost::json;
using std::chrono::steady_clock;

constexpr double microseconds_a_second = 1e6;

std::string label(std::string_view name, std::string_view value) {
  auto text = printable(value);
  boost::replace_all(text, "\\", "\\\\");
  boost::replace_all(text, "\"", "\\\"");
  return fmt::format(R"({}="{}")", name, text);
}

class exposition {
public:
  void begin(std::string_view name, std::string_view type, std::string_view help) {
    name_ = fmt::format("fleetgate_{}", name);
    fmt::format_to(std::back_inserter(text), "# HELP {0} {1}\n# TYPE {0} {2}\n", name_, help, type);
  }

  void add(std::initializer_list<std::string_view> labels, auto value,
           std::string_view suffix = {}) {
    text.append(name_).append(suffix);
    if (labels.size() > 0)
      fmt::format_to(std::back_inserter(text), "{{{}}}", fmt::join(labels, ","));
    fmt::format_to(std::back_inserter(text), " {}\n", value);
  }

  std::string text;

private:
  std::string name_;
};

void write_calls(exposition& out, const call_meter& calls,
                 const std::vector<std::string>& servers) {
  out.begin("calls_total", "counter", "Requests for servers, by outcome.");
  for (const auto& id : servers)
    for (const auto& [outcome, count] : calls.of(id).outcomes)
      out.add({label("server", id), label("outcome", outcome)}, count);
  out.begin("call_duration_seconds", "histogram",
            "The time of requests in the node and the server.");
  for (const auto& id : servers) {
    const auto& times = calls.of(id).times;
    if (times.count == 0)
      continue;
    const auto server = label("server", id);
    std::uint64_t below = 0;
    for (std::size_t bucket = 0; bucket < call_histogram::bounds.size(); ++bucket)
      out.add(
          {server, fmt::format(R"(le="{}")", static_cast<double>(call_histogram::bounds[bucket]) /
                                                 microseconds_a_second)},
          below += times.buckets[bucket], "_bucket");
    out.add({server, R"(le="+Inf")"}, times.count, "_bucket");
    out.add({server}, static_cast<double>(times.sum) / microseconds_a_second, "_sum");
    out.add({server}, times.count, "_count");
  }
}

void write_servers(exposition& out, const std::vector<server_status>& servers) {
  out.begin("server_state", "gauge", "1 for the state that a server is in.");
  for (const auto& status : servers)
    boost::mp11::mp_for_each<boost::describe::describe_enumerators<server_state>>([&](auto state) {
      out.add({label("server", status.server->id), label("state", state.name)},
              status.state == state.value ? 1 : 0);
    });
  const auto write_each = [&](auto server_status::* member) {
    for (const auto& status : servers)
      out.add({label("server", status.server->id)}, status.*member);
  };
  out.begin("server_children", "gauge", "Children that run for callers.");
  write_each(&server_status::children);
  out.begin("server_open_breakers", "gauge", "Children whose breaker refuses calls.");
  write_each(&server_status::open_breakers);
  out.begin("server_restarts_total", "counter", "Starts of a child after it had failed.");
  write_each(&server_status::restarts);
}

void write_actors(exposition& out, const std::vector<actor_status>& actors) {
  std::map<std::string, std::size_t> longest;
  std::map<std::string, std::size_t> silent;
  for (const auto& status : actors) {
    longest[status.kind] = std::max(longest[status.kind], status.mailbox);
    silent[status.kind] += status.state == "unresponsive" ? 1U : 0U;
  }
  out.begin("mailbox_messages", "gauge", "The longest mailbox of each kind of actor.");
  for (const auto& [kind, messages] : longest)
    out.add({label("kind", kind)}, messages);
  out.begin("unresponsive_actors", "gauge", "Actors that did not answer this scrape in time.");
  for (const auto& [kind, count] : silent)
    out.add({label("kind", kind)}, count);
}

} // namespace

std::string write_metrics(const instruments& measured, const actor_report& census, bool is_admin) {
  const auto& fleet = census.fleet.value();
  std::vector<std::string> servers(is_admin ? 1 : 0);
  for (const auto& status : fleet.servers)
    servers.push_back(status.server->id);
  exposition out;
  write_calls(out, measured.calls, servers);
  write_servers(out, fleet.servers);
  write_actors(out, census.actors);
  out.begin("catalog_generation", "gauge", "The number of the generation that is served.");
  out.add({}, fleet.stamp.number);
  out.begin("catalog_info", "gauge", "The digest of that generation.");
  out.add({label("digest", fleet.stamp.digest)}, 1);
  out.begin("sessions", "gauge", "Open sessions.");
  out.add({}, fleet.sessions);
  out.begin("loop_lag_seconds", "gauge", "A loop's longest turn in the last minute or two.");
  for (const auto& [name, gauge] : measured.loops)
    out.add({label("loop", name)},
            std::chrono::duration<double>{gauge->longest_turn(steady_clock::now())}.count());
  out.begin("dropped_spans_total", "counter", "Spans that never reached the collector.");
  out.add({}, measured.exporter ? measured.exporter->dropped() : 0);
  out.begin("build_info", "gauge", "The program's version.");
  out.add({label("version", product_version())}, 1);
  return std::move(out.text);
}

json::object describe_stats(const call_meter& calls, const std::vector<server_status>& servers,
                            std::int64_t since) {
  const auto now = steady_clock::now();
  const auto wall = wall_now().time_since_epoch();
  const auto time_of = [&](time_point moment) {
    return std::chrono::round<seconds>(wall - (now - moment)).count();
  };
  json::object by_server;
  for (const auto& status : servers) {
    auto& steps = by_server[status.server->id].emplace_array();
    for (const auto& [begins, times, errors] : calls.of(status.server->id).steps)
      if (time_of(begins) > since && begins >= now - limits::stats_time)
        steps.push_back(json::object{{"time", time_of(begins)},
                                     {"calls", times.count},
                                     {"errors", errors},
                                     {"p50_ms", times.quantile(0.5) / 1000},
                                     {"p95_ms", times.quantile(0.95) / 1000}});
  }
  return {{"step_s", limits::stats_step.count()},
          {"now", time_of(now)},
          {"servers", std::move(by_server)}};
}

} // namespace fleetgate
