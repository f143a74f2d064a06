#include "adapters/system/process.hpp"

#include <fmt/format.h>

#include <array>
#include <csignal>
#include <cstring>

#include <fcntl.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace fleetgate {
namespace {

struct pipe_ends {
  descriptor reading;
  descriptor writing;
};

pipe_ends make_pipe() {
  std::array ends{-1, -1};
  return pipe2(ends.data(), O_CLOEXEC) == 0 ? pipe_ends{descriptor{ends[0]}, descriptor{ends[1]}}
                                            : pipe_ends{};
}

std::vector<char*> as_c_strings(std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  pointers.reserve(texts.size() + 1);
  for (auto& text : texts)
    pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

} // namespace

int spawn_process(process_plan plan, const standard_streams& streams) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int target = STDIN_FILENO; const auto& stream : streams)
    posix_spawn_file_actions_adddup2(&actions, stream.number(), target++);
  posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
  posix_spawn_file_actions_addchdir_np(&actions, plan.directory.c_str());

  // The node ignores SIGPIPE, and a child would inherit that.
  sigset_t all;
  sigset_t none;
  sigfillset(&all);
  sigemptyset(&none);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigdefault(&attributes, &all);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);

  pid_t id = 0;
  const int error =
      posix_spawn(&id, plan.program.c_str(), &actions, &attributes,
                  as_c_strings(plan.arguments).data(), as_c_strings(plan.environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return error == 0 ? id : -error;
}

failure start_failure(int number) {
  return {failure_code::child_unavailable, system_message(number), true};
}

outcome<std::pair<running_process, standard_streams>> make_standard_pipes() {
  auto input = make_pipe();
  auto output = make_pipe();
  auto errors = make_pipe();
  if (!input.reading || !output.reading || !errors.reading)
    return start_failure(errno);
  return std::pair{running_process{0, std::move(input.writing), std::move(output.reading),
                                   std::move(errors.reading)},
                   standard_streams{std::move(input.reading), std::move(output.writing),
                                    std::move(errors.writing)}};
}

outcome<running_process> start_process(process_plan plan) {
  auto pipes = make_standard_pipes();
  if (!pipes)
    return pipes.error();
  auto& [process, streams] = *pipes;
  process.id = spawn_process(std::move(plan), streams);
  if (process.id < 0)
    return start_failure(-process.id);
  return std::move(process);
}

void kill_group(int id) {
  killpg(id, SIGKILL);
}

void reap(int id) {
  waitpid(id, nullptr, 0);
}

std::string describe_exit(int status) {
  if (!WIFSIGNALED(status))
    return fmt::format("exited with status {}", WEXITSTATUS(status));
  const char* const name = sigabbrev_np(WTERMSIG(status));
  return name != nullptr ? fmt::format("was ended by SIG{}", name)
                         : fmt::format("was ended by signal {}", WTERMSIG(status));
}

std::filesystem::path own_program() {
  // After an upgrade the link names the old file, with this suffix; the new one is at its path.
  constexpr std::string_view replaced = " (deleted)";
  auto path = std::filesystem::read_symlink("/proc/self/exe").string();
  if (path.ends_with(replaced))
    path.resize(path.size() - replaced.size());
  return path;
}

std::size_t raise_descriptor_limit() {
  // Children inherit the limit, and some close every possible descriptor one by one.
  constexpr rlim_t plenty = 1 << 16;
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = std::max(limit.rlim_cur, std::min(limit.rlim_max, plenty));
  setrlimit(RLIMIT_NOFILE, &limit);
  return limit.rlim_cur;
}

} // namespace fleetgate
