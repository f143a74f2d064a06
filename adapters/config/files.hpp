#pragma once

#include "messages/failure.hpp"

#include <filesystem>
#include <string>

namespace fleetgate::config {

/// A UTF-8 file's text, without a byte order mark. A failure does not name the file, since its
/// path may come from a secret value.
outcome<std::string> read_text(const std::filesystem::path& file);

/// The same for bytes that came some other way.
outcome<std::string> as_text(std::string text);

/// An absolute path without ".", ".." or a final slash. Links stay: a virtual environment's
/// `python` is one, and works only under its own name.
std::filesystem::path normal_path(const std::filesystem::path& path);

/// The same with links followed, if the path exists.
std::filesystem::path real_path(const std::filesystem::path& path);

/// Replaces a leading "~" with `home`.
std::filesystem::path expand_home(const std::string& path, const std::filesystem::path& home);

} // namespace fleetgate::config
