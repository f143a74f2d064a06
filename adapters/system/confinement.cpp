#include "adapters/system/confinement.hpp"

#include "adapters/system/descriptor.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include <fcntl.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/wait.h>
#include <unistd.h>

namespace fleetgate {
namespace {

bool write_setting(const char* path, std::string_view text) {
  const descriptor file{open(path, O_WRONLY | O_CLOEXEC)};
  return file && write_all(file.number(), text);
}

/// It keeps its user and its group.
bool enter_namespaces() {
  const auto user = geteuid();
  const auto group = getegid();
  return unshare(CLONE_NEWUSER | CLONE_NEWNS) == 0 &&
         write_setting("/proc/self/setgroups", "deny") &&
         write_setting("/proc/self/uid_map", fmt::format("{0} {0} 1", user)) &&
         write_setting("/proc/self/gid_map", fmt::format("{0} {0} 1", group));
}

bool cover(const std::string& path) {
  std::error_code unreadable;
  const auto type = std::filesystem::status(path, unreadable).type();
  // It may lie in a directory that has just been covered.
  if (type == std::filesystem::file_type::not_found)
    return true;
  return type == std::filesystem::file_type::directory
             ? mount("none", path.c_str(), "tmpfs", MS_RDONLY, "mode=555") == 0
             : mount("/dev/null", path.c_str(), nullptr, MS_BIND, nullptr) == 0;
}

} // namespace

int confine(const std::vector<std::string>& hidden) {
  return enter_namespaces() && std::ranges::all_of(hidden, cover) && enter_namespaces() ? 0 : errno;
}

bool can_confine() {
  const auto trial = fork();
  if (trial == 0)
    _exit(confine({"/dev/null", "/dev"}) == 0 ? 0 : 1);
  int status = -1;
  return trial > 0 && waitpid(trial, &status, 0) == trial && status == 0;
}

} // namespace fleetgate
