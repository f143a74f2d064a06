#include "messages/control_messages.hpp"
#include "runtime/actor_host.hpp"
#include "tests/unit/stepped_loop.hpp"

#include <fmt/format.h>

#include <csignal>
#include <functional>

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace fleetgate::testing {
namespace {

struct undescribed {
  int number;
};

struct with_pointer {
  int* number;
};
BOOST_DESCRIBE_STRUCT(with_pointer, (), (number))

static_assert(plain<control_request>);
static_assert(!plain<undescribed>);
static_assert(!plain<std::vector<with_pointer>>);
static_assert(!plain<std::shared_ptr<snapshot>>, "only what cannot change may be shared");
static_assert(!plain<std::string_view>);
static_assert(!plain<std::function<void()>>);
static_assert(!fmt::is_formattable<secret>::value);

struct stop_counter {
  int stops = 0;
  void on(node_stopped /*notice*/) { ++stops; }
};

class sleeper : public actor<sleeper, host_handle> {
public:
  sleeper(birth origin, std::vector<time_point>& wakings) : actor(origin), wakings_(wakings) {}

  void on(node_stopped /*notice*/) {
    wake_by(now() + seconds{5});
    wake_by(now() + seconds{2});
    wake_by(now() + seconds{9});
  }
  void on(wake_up /*notice*/) { wakings_.push_back(now()); }

private:
  std::vector<time_point>& wakings_;
};

/// How a process ends that sends an actor a message and runs it on its own loop or another.
int status_after_running(bool at_home) {
  const auto process = fork();
  if (process == 0) {
    static_cast<void>(std::signal(SIGABRT, SIG_DFL));
    const rlimit no_core{};
    setrlimit(RLIMIT_CORE, &no_core);
    actor_host actors;
    stepped_loop home{actors.system()};
    const stepped_loop elsewhere{actors.system()};
    const auto counter = std::make_shared<stop_counter>();
    tell(spawn_fake<host_handle>(home, counter), node_stopped{});
    home.run_on(at_home ? home : elsewhere);
    _exit(counter->stops);
  }
  int status = 0;
  waitpid(process, &status, 0);
  return status;
}

TEST_CASE("an actor that is run off its loop aborts") {
  const int at_home = status_after_running(true);
  REQUIRE(WIFEXITED(at_home));
  CHECK(WEXITSTATUS(at_home) == 1);

  const int elsewhere = status_after_running(false);
  REQUIRE(WIFSIGNALED(elsewhere));
  CHECK(WTERMSIG(elsewhere) == SIGABRT);
}

TEST_CASE("an actor has one timer, which is the earliest that it asked for and ends with it") {
  actor_host actors;
  stepped_loop home{actors.system()};
  std::vector<time_point> wakings;
  auto handle = spawn<sleeper>(home, wakings);
  tell(handle, node_stopped{});
  home.pass(seconds{60});
  CHECK(wakings == std::vector{time_point{} + seconds{2}});

  tell(std::exchange(handle, nullptr), node_stopped{});
  home.pass(seconds{60});
  CHECK(wakings.size() == 1);
}

} // namespace
} // namespace fleetgate::testing
