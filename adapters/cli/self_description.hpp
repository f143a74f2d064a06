#pragma once

#include <CLI/App.hpp>

#include <span>
#include <string>
#include <vector>

/// What the package's man page and the shells' completions are made from, so that neither can fall
/// behind the commands.
namespace fleetgate {

/// In roff.
std::string manual_page(const CLI::App& program);

/// What the last of the words after the program's name could become. Nothing for a file's name.
std::vector<std::string> completions(const CLI::App& program, std::span<const char* const> typed);

} // namespace fleetgate
