#pragma once

#include "messages/failure.hpp"

#include <boost/json/value.hpp>

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace fleetgate::config {

/// The keys that lead from a document's root to one of its members.
using key_path = std::vector<std::string>;

/// A config file's content, whether it was written in JSON or in TOML.
struct document {
  /// In JSON, a number that is no 64-bit integer is kept as its text, so that `3.10` or a long id
  /// reaches a server as it was written. A widget's arguments are JSON, and keep their numbers.
  boost::json::value root;
  /// Members that their object declares more than once. `root` holds just one of each.
  std::vector<key_path> repeated;
};

/// Reads JSON, with comments and trailing commas, or TOML. A syntax error starts with
/// `FILE:LINE:COLUMN: ` and quotes nothing from the file.
outcome<document> read_document(const std::filesystem::path& file);

/// The same for what was read as `file`.
outcome<document> parse_document(const outcome<std::string>& text,
                                 const std::filesystem::path& file);

/// The member at `path`, or null if there is none.
const boost::json::value& member(const boost::json::value& value, const key_path& path);

/// The same, or an empty one if the member is of another type.
const boost::json::object& object_at(const boost::json::value& value, const key_path& path);
const boost::json::array& array_at(const boost::json::value& value, const key_path& path);
std::string_view text_at(const boost::json::value& value, const key_path& path);

} // namespace fleetgate::config
