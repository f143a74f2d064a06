#pragma once

#include "adapters/system/descriptor.hpp"
#include "messages/failure.hpp"
#include "messages/time.hpp"

#include <filesystem>
#include <optional>
#include <string>

namespace fleetgate {

/// A small file's text, without the white space around it.
outcome<std::string> read_trimmed(const std::filesystem::path& path);

/// Up to so many of its first bytes.
outcome<std::string> read_bytes(const std::filesystem::path& path, std::size_t most_bytes);

/// Replaces the file durably and in one step. Only its owner can read it.
std::optional<failure> write_private(const std::filesystem::path& path, std::string_view text);

/// An empty file to write to, which only its owner can read.
outcome<descriptor> create_private(const std::filesystem::path& path);

/// An exclusive lock, which ends with its descriptor or its process. None if another process still
/// holds it after `wait`.
descriptor lock_file(const std::filesystem::path& path, milliseconds wait);

} // namespace fleetgate
