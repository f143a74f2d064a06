#include "adapters/config/files.hpp"

#include "messages/limits.hpp"
#include "messages/text.hpp"

#include <fmt/format.h>

#include <array>
#include <cerrno>
#include <fstream>
#include <string_view>
#include <system_error>

namespace fleetgate::config {

outcome<std::string> read_text(const std::filesystem::path& file) {
  std::ifstream stream{file, std::ios::binary};
  std::string text;
  std::array<char, 64 * limits::kibibyte> block{};
  while (stream && text.size() <= limits::config_file_bytes) {
    stream.read(block.data(), block.size());
    text.append(block.data(), static_cast<std::size_t>(stream.gcount()));
  }
  if (text.size() > limits::config_file_bytes)
    return failure{failure_code::too_large,
                   fmt::format("the file is larger than {} MiB",
                               limits::config_file_bytes / limits::mebibyte)};
  if (!stream.eof())
    return failure{errno == ENOENT ? failure_code::not_found : failure_code::invalid_input,
                   std::generic_category().message(errno)};
  return as_text(std::move(text));
}

outcome<std::string> as_text(std::string text) {
  if (!is_utf8(text) || text.find('\0') != std::string::npos)
    return failure{failure_code::invalid_input, "the file is not UTF-8 text; save it as UTF-8"};
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (text.starts_with(byte_order_mark))
    text.erase(0, byte_order_mark.size());
  return text;
}

std::filesystem::path normal_path(const std::filesystem::path& path) {
  const auto normal = path.lexically_normal();
  return normal.has_filename() ? normal : normal.parent_path();
}

std::filesystem::path real_path(const std::filesystem::path& path) {
  std::error_code missing;
  const auto real = std::filesystem::canonical(path, missing);
  return missing ? normal_path(path) : real;
}

std::filesystem::path expand_home(const std::string& path, const std::filesystem::path& home) {
  return path == "~" || path.starts_with("~/") ? home.string() + path.substr(1) : path;
}

} // namespace fleetgate::config
