#include "adapters/system/confinement.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include <fcntl.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/stat.h>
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

descriptor hold(const std::string& path) {
  return descriptor{open(path.c_str(), O_PATH | O_CLOEXEC)};
}

std::string link_to(const descriptor& file) {
  return fmt::format("/proc/self/fd/{}", file.number());
}

/// Its present path, a line break and its identity. Empty if it has been deleted.
std::string place_of(const descriptor& file) {
  struct stat facts{};
  std::error_code gone;
  const auto path = std::filesystem::read_symlink(link_to(file), gone);
  return !gone && fstat(file.number(), &facts) == 0 && facts.st_nlink > 0
             ? fmt::format("{}\n{}:{}", path.native(), facts.st_dev, facts.st_ino)
             : "";
}

bool cover(const std::string& place) {
  const auto file = hold(place.substr(0, place.rfind('\n')));
  if (place_of(file) != place) {
    errno = ESTALE;
    return false;
  }
  const auto target = link_to(file);
  return std::filesystem::is_directory(target)
             ? mount("none", target.c_str(), "tmpfs", MS_RDONLY, "mode=555") == 0
             : mount("/dev/null", target.c_str(), nullptr, MS_BIND, nullptr) == 0;
}

} // namespace

private_files::private_files(const std::vector<std::string>& paths) : paths_(paths) {
  std::ranges::transform(paths, std::back_inserter(held_), hold);
}

std::vector<std::string> private_files::locate() const {
  // Descending, so that a file is covered before the directory that holds it.
  std::set<std::string, std::greater<>> places;
  for (const auto& file : held_)
    places.insert(place_of(file));
  for (const auto& path : paths_)
    places.insert(place_of(hold(path)));
  places.erase("");
  return {places.begin(), places.end()};
}

int confine(const std::vector<std::string>& hidden) {
  // The last step keeps what it starts out of this process's own memory.
  return enter_namespaces() && std::ranges::all_of(hidden, cover) && enter_namespaces() &&
                 prctl(PR_SET_DUMPABLE, 0) == 0
             ? 0
             : errno;
}

bool can_confine() {
  const auto trial = fork();
  if (trial == 0)
    _exit(confine(private_files{std::vector<std::string>{"/etc/passwd", "/etc"}}.locate()) == 0
              ? 0
              : 1);
  int status = -1;
  return trial > 0 && waitpid(trial, &status, 0) == trial && status == 0;
}

} // namespace fleetgate
