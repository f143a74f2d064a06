#include "adapters/system/files.hpp"

#include <boost/algorithm/string/trim.hpp>
#include <fmt/format.h>

#include <fstream>
#include <thread>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

namespace fleetgate {
namespace {

constexpr mode_t owner_only = 0600;

failure file_failure(std::string_view action, const std::filesystem::path& path) {
  return {failure_code::store_unavailable,
          fmt::format("cannot {} {}: {}", action, path.string(), system_message())};
}

} // namespace

outcome<std::string> read_trimmed(const std::filesystem::path& path) {
  std::ifstream file{path};
  std::string text;
  if (!file || std::getline(file, text, '\0').bad())
    return file_failure("read", path);
  return boost::trim_copy(text);
}

outcome<std::string> read_bytes(const std::filesystem::path& path, std::size_t most_bytes) {
  std::ifstream file{path, std::ios::binary};
  std::string text(most_bytes, '\0');
  if (!file || file.read(text.data(), std::ssize(text)).bad())
    return failure{failure_code::invalid_input, file_failure("read", path).message};
  text.resize(static_cast<std::size_t>(file.gcount()));
  return text;
}

std::optional<failure> write_private(const std::filesystem::path& path, std::string_view text) {
  const auto draft = path.string() + ".new";
  const descriptor file{open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, owner_only)};
  if (!file || !write_all(file.number(), text) || fsync(file.number()) != 0 ||
      rename(draft.c_str(), path.c_str()) != 0)
    return file_failure("write", path);
  const descriptor directory{open(path.parent_path().c_str(), O_RDONLY | O_CLOEXEC)};
  if (!directory || fsync(directory.number()) != 0)
    return file_failure("write", path);
  return std::nullopt;
}

outcome<descriptor> create_private(const std::filesystem::path& path) {
  descriptor file{open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, owner_only)};
  // One that was there keeps its mode otherwise.
  if (std::error_code unreadable;
      !file || (is_regular_file(path, unreadable) && fchmod(file.number(), owner_only) != 0))
    return failure{failure_code::invalid_input, file_failure("write", path).message};
  return file;
}

descriptor lock_file(const std::filesystem::path& path, milliseconds wait) {
  constexpr milliseconds pause{10};
  descriptor file{open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, owner_only)};
  for (; file && flock(file.number(), LOCK_EX | LOCK_NB) != 0; wait -= pause) {
    if (wait <= milliseconds{})
      return {};
    std::this_thread::sleep_for(pause);
  }
  return file;
}

} // namespace fleetgate
