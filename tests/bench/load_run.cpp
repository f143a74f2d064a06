#include "tests/bench/load_run.hpp"

#include "tests/bench/process_meter.hpp"

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_awaitable.hpp>

#include <algorithm>
#include <exception>
#include <functional>
#include <list>
#include <stdexcept>
#include <utility>

namespace fleetgate::bench {
namespace {

using std::chrono::steady_clock;
using span_of_time = std::chrono::duration<double>;

steady_clock::duration ticks(span_of_time time) {
  return std::chrono::round<steady_clock::duration>(time);
}

/// What the clients share during the warm-up or the window.
struct phase {
  steady_clock::time_point next_due;
  steady_clock::time_point end;
  /// Between one call's time and the next one's, in an open loop.
  std::optional<steady_clock::duration> gap;
  std::vector<std::chrono::nanoseconds> latencies;
};

boost::asio::awaitable<void> keep_calling(load_client* client, phase* calls,
                                          boost::asio::steady_timer timer) {
  do {
    auto due = steady_clock::now();
    if (calls->gap) {
      due = std::exchange(calls->next_due, calls->next_due + *calls->gap);
      if (due >= calls->end)
        break;
      timer.expires_at(due);
      co_await timer.async_wait(boost::asio::use_awaitable);
    }
    co_await client->call();
    calls->latencies.push_back(steady_clock::now() - due);
  } while (steady_clock::now() < calls->end);
}

/// Lets the failure of one client leave the loop, and so end the run.
void rethrow(const std::exception_ptr& failure) {
  if (failure)
    std::rethrow_exception(failure);
}

/// The clients of one run. They go from phase to phase together, so no call lies across two.
class crowd {
public:
  explicit crowd(const load_plan& plan) : plan_{plan} {
    while (clients_.size() < plan.connections)
      clients_.emplace_back(loop_, plan.target, plan.work);
  }

  /// Has each client do `task`, which should end within `time`.
  void run(const std::function<boost::asio::awaitable<void>(load_client&)>& task,
           span_of_time time = {}) {
    for (auto& client : clients_)
      boost::asio::co_spawn(loop_, task(client), rethrow);
    loop_.restart();
    loop_.run_for(ticks(time + plan_.patience));
    if (!loop_.stopped())
      throw std::runtime_error{"a request was never answered"};
  }

  /// Returns the latency of each call.
  std::vector<std::chrono::nanoseconds> call_for(span_of_time time) {
    const auto start = steady_clock::now();
    phase calls{.next_due = start, .end = start + ticks(time)};
    if (plan_.calls_per_second)
      calls.gap = ticks(span_of_time{1 / *plan_.calls_per_second});
    run(
        [&](load_client& client) {
          return keep_calling(&client, &calls, boost::asio::steady_timer{loop_});
        },
        time);
    return std::move(calls.latencies);
  }

private:
  const load_plan& plan_;
  boost::asio::io_context loop_{BOOST_ASIO_CONCURRENCY_HINT_UNSAFE};
  std::list<load_client> clients_;
};

} // namespace

load_result run_load(const load_plan& plan) {
  crowd clients{plan};
  clients.run(&load_client::open);
  if (plan.warm_up.count() > 0)
    clients.call_for(plan.warm_up);

  const process_meter meter{plan.metered_processes};
  const auto start = steady_clock::now();
  auto latencies = clients.call_for(plan.window);
  load_result result{.elapsed = steady_clock::now() - start,
                     .processor_time = meter.processor_time(),
                     .resident_bytes = meter.resident_bytes(),
                     .latencies = std::move(latencies)};

  clients.run(&load_client::close);
  std::ranges::sort(result.latencies);
  return result;
}

} // namespace fleetgate::bench
