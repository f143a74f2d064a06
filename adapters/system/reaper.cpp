#include "adapters/system/reaper.hpp"

#include "adapters/system/keeper.hpp"
#include "messages/text.hpp"

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <fmt/format.h>

#include <csignal>
#include <cstring>
#include <mutex>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

namespace fleetgate {
namespace {

/// An order is five descriptors: the server's three streams, its keeper's control, and its plan.
using order = std::array<int, 5>;

/// One message that carries an order.
class envelope {
public:
  envelope() = default;
  envelope(const envelope&) = delete;
  envelope& operator=(const envelope&) = delete;

  bool send(int socket, const order& descriptors) {
    auto* const header = only_header();
    header->cmsg_len = CMSG_LEN(sizeof descriptors);
    header->cmsg_level = SOL_SOCKET;
    header->cmsg_type = SCM_RIGHTS;
    std::memcpy(CMSG_DATA(header), descriptors.data(), sizeof descriptors);
    return sendmsg(socket, &message_, MSG_NOSIGNAL) > 0;
  }

  std::optional<order> receive(int socket) {
    order descriptors{};
    if (recvmsg(socket, &message_, MSG_CMSG_CLOEXEC) <= 0 || (message_.msg_flags & MSG_CTRUNC) != 0)
      return std::nullopt;
    std::memcpy(descriptors.data(), CMSG_DATA(only_header()), sizeof descriptors);
    return descriptors;
  }

private:
  [[nodiscard]] cmsghdr* only_header() const { return static_cast<cmsghdr*>(message_.msg_control); }

  char byte_ = 0;
  iovec data_{&byte_, 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(order))> control_{};
  msghdr message_{.msg_iov = &data_,
                  .msg_iovlen = 1,
                  .msg_control = control_.data(),
                  .msg_controllen = control_.size()};
};

/// No part of a plan can hold a NUL, so that ends each.
descriptor write_plan(const process_plan& plan) {
  std::vector<std::string> words{plan.program, plan.directory, std::to_string(plan.hidden.size()),
                                 std::to_string(plan.arguments.size())};
  words.insert(words.end(), plan.hidden.begin(), plan.hidden.end());
  words.insert(words.end(), plan.arguments.begin(), plan.arguments.end());
  words.insert(words.end(), plan.environment.begin(), plan.environment.end());
  descriptor file{memfd_create("plan", MFD_CLOEXEC)};
  const bool is_written =
      file &&
      write_all(file.number(), fmt::to_string(fmt::join(words, std::string_view{"\0", 1}))) &&
      lseek(file.number(), 0, SEEK_SET) == 0;
  return is_written ? std::move(file) : descriptor{};
}

process_plan read_plan(const descriptor& file) {
  std::string text;
  for (std::string_view data; !(data = read_some(file.number())).empty();)
    text += data;
  std::vector<std::string> words;
  boost::split(words, text, boost::is_from_range('\0', '\0'));
  const auto hidden = words.begin() + 4;
  const auto arguments = hidden + to_number<int>(words.at(2)).value();
  const auto environment = arguments + to_number<int>(words.at(3)).value();
  return {words[0],
          {arguments, environment},
          {environment, words.end()},
          words[1],
          {hidden, arguments}};
}

std::array<descriptor, 2> make_socket_pair(int type) {
  std::array ends{-1, -1};
  socketpair(AF_UNIX, type | SOCK_CLOEXEC, 0, ends.data());
  return {descriptor{ends[0]}, descriptor{ends[1]}};
}

/// The node's end of the reaper. Any thread may use it.
class reaper_line {
public:
  /// If it fails, `errno` says why.
  bool send(const order& descriptors) {
    const std::scoped_lock one_at_a_time{mutex_};
    const auto try_sending = [&] { return envelope{}.send(socket_.number(), descriptors); };
    if (socket_ && try_sending())
      return true;
    const bool has_gone = !socket_ || errno == EPIPE || errno == ECONNRESET;
    return has_gone && start() && try_sending();
  }

private:
  bool start() {
    socket_ = {};
    if (process_ > 0)
      reap(process_);
    auto [ours, theirs] = make_socket_pair(SOCK_SEQPACKET);
    const auto nothing = [] { return descriptor{open("/dev/null", O_WRONLY | O_CLOEXEC)}; };
    // The link still leads to this very program after an upgrade has replaced its file.
    process_plan plan{"/proc/self/exe", {std::string{reaper_name}}, {}, "/"};
    // The node's variables may be secrets, and every keeper would have a copy.
    for (const char* const* variable = environ; *variable != nullptr; ++variable)
      if (std::string_view{*variable}.starts_with("LD_"))
        plan.environment.emplace_back(*variable);
    process_ = spawn_process(std::move(plan), {std::move(theirs), nothing(), nothing()});
    if (process_ > 0)
      socket_ = std::move(ours);
    else
      errno = -process_;
    return process_ > 0;
  }

  std::mutex mutex_;
  descriptor socket_;
  int process_ = 0;
};

} // namespace

void run_reaper() {
  keeper::become_guardian(std::string{reaper_name}.c_str());
  static_cast<void>(std::signal(SIGCHLD, SIG_IGN));
  while (const auto received = envelope{}.receive(STDIN_FILENO)) {
    const auto [input, output, errors, control_end, plan_file] = *received;
    standard_streams streams{descriptor{input}, descriptor{output}, descriptor{errors}};
    const descriptor control{control_end};
    descriptor plan{plan_file};
    if (fork() == 0) {
      // So that the node sees it if the reaper is killed.
      dup2(STDOUT_FILENO, STDIN_FILENO);
      auto wanted = read_plan(std::exchange(plan, {}));
      keeper::keep(std::move(wanted), std::move(streams), control);
      _exit(0);
    }
  }
  keeper::end_orphans();
}

outcome<kept_process> start_kept_process(const process_plan& plan) {
  static reaper_line reaper;
  auto pipes = make_standard_pipes();
  if (!pipes)
    return pipes.error();
  auto [control, keepers_end] = make_socket_pair(SOCK_STREAM);
  const auto plan_file = write_plan(plan);
  auto& [ours, theirs] = *pipes;
  descriptor orders{fcntl(control.number(), F_DUPFD_CLOEXEC, 0)};
  if (!orders || !plan_file ||
      !reaper.send({theirs[0].number(), theirs[1].number(), theirs[2].number(),
                    keepers_end.number(), plan_file.number()}))
    return start_failure(errno);
  keepers_end = {};
  // Without an answer, the reaper could not fork.
  ours.id = -EAGAIN;
  while (recv(control.number(), &ours.id, sizeof ours.id, MSG_WAITALL) < 0 && errno == EINTR) {
  }
  if (ours.id < 0)
    return start_failure(-ours.id);
  return kept_process{std::move(ours), std::move(control), std::move(orders)};
}

} // namespace fleetgate
