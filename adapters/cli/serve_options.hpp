#pragma once

#include "adapters/cli/command_line.hpp"

#include <CLI/App.hpp>

#include <filesystem>

namespace fleetgate {

CLI::Option* add_tools_option(CLI::App& command, std::string& mode);

/// Adds an option to `serve` for each setting.
void define_settings(CLI::App& serve, node_settings& settings);

/// Gives each option that has no flag the value of its variable, or else that in `file`, which may
/// be empty. Throws `CLI::ValidationError`, with the place of the fault.
void fill_settings(CLI::App& serve, const std::filesystem::path& file);

/// A file that `fill_settings` reads, with all that has been set.
std::string describe_settings(const CLI::App& serve);

/// The secret key with which this data directory last served.
std::filesystem::path key_file_of(const data_directory& files);

} // namespace fleetgate
