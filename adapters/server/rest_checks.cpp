#include "adapters/server/rest_checks.hpp"

#include "adapters/server/response.hpp"
#include "adapters/telemetry/metrics_text.hpp"
#include "messages/fleet_json.hpp"
#include "messages/text.hpp"

#include <boost/algorithm/string.hpp>
#include <boost/json.hpp>

namespace fleetgate::rest {
namespace {

namespace json = boost::json;

/// The variables and headers that should hold a key, and are empty or as a README has them.
json::array doubtful_keys(const launch& how) {
  constexpr std::array telling{"token", "key", "secret", "password", "authorization"};
  constexpr std::array placeholders{"your_", "your-", "changeme", "replace_", "xxxx"};
  const auto* const process = std::get_if<process_launch>(&how);
  json::array names;
  for (const auto& [name, hidden] :
       process != nullptr ? process->environment : std::get<remote_launch>(how).headers) {
    const auto value = boost::trim_copy(boost::erase_first_copy(hidden.reveal(), "Bearer"));
    const auto is_part = [&](const char* word) { return boost::icontains(value, word); };
    const auto is_ending = [&name](const char* word) { return boost::iends_with(name, word); };
    if (std::ranges::any_of(telling, is_ending) &&
        (value.empty() || value.starts_with('<') || std::ranges::any_of(placeholders, is_part)))
      names.emplace_back(printable(name));
  }
  return names;
}

json::object describe_examination(const examination_report& found) {
  json::array tools;
  json::object left_out;
  for (const auto& [name, fault] : found.tools) {
    if (fault.empty())
      tools.emplace_back(name);
    else
      left_out[name] = fault;
  }
  return {{"server", found.server->id},      {"launcher", describe(found.launcher)},
          {"probe", describe(found.probe)},  {"tools", std::move(tools)},
          {"left_out", std::move(left_out)}, {"doubtful", doubtful_keys(found.server->entry.how)}};
}

} // namespace

rest_plan examine(const rest_call& call) {
  const auto timeout = call.query.contains("timeout") ? to_duration(call.parameter("timeout"))
                                                      : limits::examination_time;
  if (!timeout || timeout > limits::longest_examination)
    return failure{.message = R"("timeout" must be seconds, up to an hour)"};
  return intent::any{intent::control{
      examine_server{{call.name, call.directory}, *timeout},
      [](response& reply, const control_report& answer) {
        reply.send_json(200, describe_examination(std::get<examination_report>(answer)));
      }}};
}

rest_plan show_store(const rest_call& /*call*/) {
  return intent::any{intent::control{
      check_store{}, [](response& reply, const control_report& answer) {
        reply.send_json(200, describe(std::get<catalog_report>(answer).catalog->stamp));
      }}};
}

rest_plan show_metrics(const rest_call& call) {
  return intent::any{intent::control{
      report_metrics{},
      [&measured = call.node.measured, is_admin = call.proved.role == control_role::administers](
          response& reply, const control_report& answer) {
        reply.send(200, "text/plain; version=0.0.4; charset=utf-8",
                   splice{write_metrics(measured, std::get<actor_report>(answer), is_admin)});
      }}};
}

rest_plan show_stats(const rest_call& call) {
  const auto since =
      call.query.contains("since") ? to_number<std::int64_t>(call.parameter("since")) : 0;
  if (!since)
    return failure{.message = R"("since" must be seconds since 1970)"};
  return intent::any{intent::control{
      report_fleet{}, [&calls = call.node.measured.calls, server = call.parameter("server"),
                       since = *since](response& reply, const control_report& answer) {
        auto servers = std::get<fleet_report>(answer).servers;
        std::erase_if(servers, [&](const auto& status) {
          return !server.empty() && status.server->id != server;
        });
        if (!server.empty() && servers.empty())
          reply.send_problem({failure_code::not_found, "No server has this id"});
        else
          reply.send_json(200, describe_stats(calls, servers, since));
      }}};
}

} // namespace fleetgate::rest
