#include "adapters/io/channel.hpp"

#include "adapters/io/stream_channel.hpp"

#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/steady_timer.hpp>

#include <thread>

namespace fleetgate {

namespace asio = boost::asio;

using pipe_stream = asio::posix::basic_stream_descriptor<io_context::executor_type>;

channel_ptr open_pipe(io_context& io, descriptor end) {
  return make_channel(pipe_stream{io, end.release()});
}

void after(io_context& io, milliseconds delay, std::function<void()> action) {
  auto timer = std::make_shared<asio::steady_timer>(io, delay);
  timer->async_wait([timer, action = std::move(action)](auto) { action(); });
}

// A pool would let a few hung name lookups or mounts hold up all the others.
void offload(io_context& io, std::function<void()> work, std::function<void()> done) {
  const auto job =
      std::make_shared<std::pair<decltype(work), decltype(done)>>(std::move(work), std::move(done));
  const auto run = [&io, job] {
    std::exchange(job->first, nullptr)();
    asio::post(io, std::exchange(job->second, nullptr));
  };
  try {
    std::thread{run}.detach();
  } catch (const std::system_error&) {
    // Out of threads, a stalled loop is better than work that never ends.
    run();
  }
}

} // namespace fleetgate
