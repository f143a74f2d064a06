#pragma once

#include "adapters/config/surroundings.hpp"
#include "adapters/config/word_list.hpp"
#include "messages/time.hpp"

#include <boost/json/fwd.hpp>

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string_view>

namespace fleetgate::config {

/// Each has all the variables of the one before it.
enum class variable_syntax : std::uint8_t {
  none,
  /// `${env:X}`, `${input:ID}`, `${file:PATH}`, `${userHome}` and their like.
  editor,
  /// `${X}` and `${X:-default}`.
  braced,
  /// `$X`.
  bare,
};

/// What sets one client's config apart. The keys of an entry are not here: only `timeout` means
/// different things to different clients, so the others are understood in every file.
struct dialect {
  std::string_view client;
  std::string_view servers_key = "mcpServers";
  variable_syntax variables = variable_syntax::none;
  /// The unit of an entry's `timeout`, if the client has that key.
  std::optional<milliseconds> timeout_unit;
  /// Whether the client's entries state their `type`.
  bool typed = false;
  /// Whether the client searches a large list by itself, and approves each tool by its name.
  bool defers_tools = false;
  /// Below the home directory.
  std::string_view user_file;
  /// A variable that names another folder for that file.
  std::string_view folder_variable;
  /// Below a project's directory.
  std::string_view project_file;
  /// Parts of a path that give the client away.
  word_list path_hints;
  /// Keys that do the same, at the top of a file and in an entry.
  word_list file_hints;
  word_list entry_hints;
};

inline constexpr dialect fleet_dialect{.variables = variable_syntax::braced};

std::span<const dialect> client_dialects();

/// Decides by the path, else by the content, else for a fleet file.
const dialect& detect_dialect(const std::filesystem::path& file, const boost::json::value& root);

/// Where the client keeps its user-level config.
std::filesystem::path user_file(const dialect& client, const import_surroundings& surroundings);

/// The project whose config this file is, or nothing if it is any other file.
std::filesystem::path project_of(const std::filesystem::path& file,
                                 const import_surroundings& surroundings);

} // namespace fleetgate::config
