#include "tests/bench/era_option.hpp"
#include "tests/bench/give_way_option.hpp"
#include "tests/bench/load_run.hpp"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <chrono>
#include <cstddef>
#include <cstdlib>
#include <exception>
#include <iostream>

namespace fleetgate::bench {
namespace {

using seconds = std::chrono::duration<double>;
using microseconds = std::chrono::duration<double, std::micro>;

void add_target_options(CLI::App& command, load_target& target) {
  add_era_option(command, target.spoken);
  command.add_option("--port", target.port, "The gateway's port of 127.0.0.1")->required();
  command.add_option("--path", target.path, "Its MCP endpoint")->capture_default_str();
  command.add_flag("--sse", target.uses_sse, "Use the old HTTP+SSE transport");
  command.add_flag("--any-id{false}", target.checks_ids, "Accept an answer with a wrong id");
  command.add_option("--token", target.token, "A bearer token");
  command.add_option("--header", target.headers, "A further header, as NAME: VALUE");
}

void add_work_options(CLI::App& command, load_work& work) {
  command.add_option("--tool", work.tool, "The name of the echo tool")->capture_default_str();
  command.add_option("--argument-bytes", work.argument_bytes, "Filler to send with each call");
  command.add_option("--result-bytes", work.result_bytes, "Filler to ask for with each call");
  command.add_option("--list", work.listed_tools,
                     "List all tools instead of calling one, and expect item0 up to this count");
}

void add_options(CLI::App& command, load_plan& plan) {
  add_target_options(command, plan.target);
  add_work_options(command, plan.work);
  add_give_way_option(command);
  command.add_option("--rate", plan.calls_per_second, "Calls a second, for an open loop")
      ->check(CLI::PositiveNumber);
  command.add_option("--connections", plan.connections, "How many calls to keep open")
      ->check(CLI::PositiveNumber)
      ->capture_default_str();
  command.add_option<seconds, double>("--warm-up", plan.warm_up, "Seconds before measuring")
      ->check(CLI::NonNegativeNumber)
      ->default_str(fmt::to_string(plan.warm_up.count()));
  command.add_option<seconds, double>("--seconds", plan.window, "Seconds to measure")
      ->check(CLI::PositiveNumber)
      ->default_str(fmt::to_string(plan.window.count()));
  command.add_option<seconds, double>("--patience", plan.patience, "Seconds for the last answers")
      ->check(CLI::PositiveNumber)
      ->default_str(fmt::to_string(plan.patience.count()));
  command.add_option("--pid", plan.metered_processes, "The gateway to meter, and then its helpers")
      ->check(CLI::PositiveNumber)
      ->required();
}

void print_report(const load_result& result) {
  const auto calls = result.latencies.size();
  const auto percentile = [&](std::size_t percent) {
    return microseconds{result.latencies.at((calls - 1) * percent / 100)}.count();
  };
  fmt::print(R"({{"calls":{},"calls_per_second":{:.1f},"cpu_microseconds_per_call":{:.3f},)"
             R"("p50_microseconds":{:.1f},"p99_microseconds":{:.1f},"resident_bytes":{}}})"
             "\n",
             calls, static_cast<double>(calls) / seconds{result.elapsed}.count(),
             microseconds{result.processor_time}.count() / static_cast<double>(calls),
             percentile(50), percentile(99), result.resident_bytes);
}

} // namespace
} // namespace fleetgate::bench

int main(int argument_count, char** arguments) try {
  using namespace fleetgate::bench;

  load_plan plan;
  CLI::App command{"Calls an MCP echo tool, checks every answer, and reports the cost as JSON."};
  add_options(command, plan);
  CLI11_PARSE(command, argument_count, arguments);

  print_report(run_load(plan));
  return EXIT_SUCCESS;
} catch (const std::exception& error) {
  std::cerr << "fleetgate_load: " << error.what() << '\n';
  return EXIT_FAILURE;
}
