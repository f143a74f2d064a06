#include "adapters/system/keeper.hpp"

#include "adapters/system/confinement.hpp"
#include "messages/limits.hpp"
#include "messages/text.hpp"

#include <array>
#include <csignal>
#include <fstream>
#include <set>

#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

namespace fleetgate::keeper {
namespace {

using std::chrono::steady_clock;

/// Only this process can reap these, so their ids cannot become another's before it signals them.
std::vector<pid_t> own_children() {
  std::vector<pid_t> children;
  std::error_code gone;
  for (const auto& entry : std::filesystem::directory_iterator{"/proc", gone}) {
    const auto id = to_number<pid_t>(entry.path().filename().native());
    std::string status;
    if (!id || !std::getline(std::ifstream{entry.path() / "stat"}, status, '\0'))
      continue;
    // "ID (NAME) STATE PARENT ...", and the name may hold anything.
    const auto rest = std::string_view{status}.substr(status.rfind(')') + 4);
    if (to_number<pid_t>(rest.substr(0, rest.find(' '))) == getpid())
      children.push_back(*id);
  }
  return children;
}

descriptor notice_of_exits() {
  sigset_t exits;
  sigemptyset(&exits);
  sigaddset(&exits, SIGCHLD);
  static_cast<void>(std::signal(SIGCHLD, SIG_DFL));
  sigprocmask(SIG_BLOCK, &exits, nullptr);
  return descriptor{signalfd(-1, &exits, SFD_CLOEXEC)};
}

class tree {
public:
  /// `server` leads a process group, or is 0.
  tree(descriptor exits, pid_t server, int control)
    : exits_(std::move(exits)), server_(server), group_(server), control_(control) {}

  void end_by(milliseconds grace) { due_ = std::min(due_, steady_clock::now() + grace); }

  void run() {
    while (collect() && escalate())
      wait();
  }

private:
  /// Returns whether any child is left.
  bool collect() {
    int status = 0;
    pid_t ended = 0;
    while ((ended = waitpid(-1, &status, WNOHANG)) > 0) {
      may_have_strays_ = true;
      signalled_.erase(ended);
      if (ended == server_) {
        server_ = 0;
        write_all(control_, describe_exit(status) + "\n");
        end_by({});
      }
    }
    // The id of an empty group may be given to a stranger.
    if (group_ != 0 && killpg(group_, 0) != 0)
      group_ = 0;
    return ended == 0;
  }

  /// Returns false once it has given up, as on a process of another user.
  bool escalate() {
    const auto now = steady_clock::now();
    if (now < due_)
      return true;
    const int signal = now < due_ + limits::process_exit_wait ? SIGTERM : SIGKILL;
    if (std::exchange(signal_, signal) != signal) {
      // Most trees are one group, and are gone before anyone has to search /proc.
      if (group_ != 0)
        killpg(group_, signal);
      signalled_.clear();
      may_have_strays_ = true;
    } else if (std::exchange(may_have_strays_, false) || signal == SIGKILL) {
      signal_strays();
    }
    constexpr auto time_for_kills = 2 * limits::process_exit_wait;
    return now < due_ + limits::process_exit_wait + time_for_kills;
  }

  /// When one of these ends, its own children are adopted, and their turn comes.
  void signal_strays() {
    for (const auto child : own_children()) {
      const auto group = getpgid(child);
      if (signal_ == SIGKILL || (group != group_ && signalled_.insert(child).second))
        kill(group == child ? -child : child, signal_);
    }
  }

  void wait() {
    constexpr int tick_ms = 25;
    std::array sources{pollfd{exits_.number(), POLLIN, 0}, pollfd{control_, POLLIN, 0}};
    poll(sources.data(), sources.size(), due_ == never ? -1 : tick_ms);
    if (sources[0].revents != 0)
      read_some(exits_.number());
    if (sources[1].revents == 0)
      return;
    const auto orders = read_some(control_);
    if (orders.empty()) {
      control_ = -1;
      end_by(limits::orphan_exit_wait);
    } else {
      end_by(orders.find(stop_now) == std::string_view::npos ? limits::process_exit_wait
                                                             : seconds{});
    }
  }

  descriptor exits_;
  pid_t server_;
  pid_t group_;
  /// Negative once the node has let go.
  int control_;
  time_point due_ = never;
  int signal_ = 0;
  std::set<pid_t> signalled_;
  bool may_have_strays_ = true;
};

} // namespace

void become_guardian(const char* name) {
  prctl(PR_SET_NAME, name);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE})
    static_cast<void>(std::signal(signal, SIG_IGN));
}

void keep(process_plan plan, standard_streams streams, const descriptor& control) {
  become_guardian("mcp-keeper");
  auto exits = notice_of_exits();
  const int error = plan.hidden.empty() ? 0 : confine(plan.hidden);
  const int server =
      error != 0 ? -error : spawn_process(std::move(plan), std::exchange(streams, {}));
  write_all(control.number(), {reinterpret_cast<const char*>(&server), sizeof server});
  if (server > 0)
    tree{std::move(exits), server, control.number()}.run();
}

void end_orphans() {
  tree orphans{notice_of_exits(), 0, -1};
  // After the keepers have sent their own SIGKILL, and still within 5 s of the node's death.
  constexpr milliseconds keepers_lead{500};
  orphans.end_by(limits::orphan_exit_wait + keepers_lead);
  orphans.run();
}

} // namespace fleetgate::keeper
