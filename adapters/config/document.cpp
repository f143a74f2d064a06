#include "adapters/config/document.hpp"

#include "adapters/config/files.hpp"
#include "adapters/config/parsers.hpp"

#include <fmt/format.h>

#include <utility>

namespace fleetgate::config {
namespace {

/// No TOML starts with a brace or a slash. Other text counts as JSON only if the name says so.
bool is_json(std::string_view text, const std::filesystem::path& file) {
  const auto start = text.find_first_not_of(" \t\r\n");
  return start != std::string_view::npos &&
         (text[start] == '{' || text[start] == '/' || file.extension() == ".json");
}

} // namespace

outcome<document> read_document(const std::filesystem::path& file) {
  return parse_document(read_text(file), file);
}

outcome<document> parse_document(const outcome<std::string>& text,
                                 const std::filesystem::path& file) {
  if (!text)
    return failure{text.error().code, fmt::format("{}: {}", file.string(), text.error().message)};
  auto parsed = is_json(*text, file) ? parse_json(*text) : parse_toml(*text);
  if (parsed)
    return std::move(*parsed);
  const auto error = parsed.error();
  return failure{failure_code::invalid_input,
                 fmt::format("{}:{}:{}: {}", file.string(), error.line, error.column, error.cause)};
}

const boost::json::value& member(const boost::json::value& value, const key_path& path) {
  static const boost::json::value none;
  const auto* found = &value;
  for (const auto& key : path) {
    found = found->is_object() ? found->get_object().if_contains(key) : nullptr;
    if (found == nullptr)
      return none;
  }
  return *found;
}

const boost::json::object& object_at(const boost::json::value& value, const key_path& path) {
  static const boost::json::object none;
  const auto& found = member(value, path);
  return found.is_object() ? found.get_object() : none;
}

const boost::json::array& array_at(const boost::json::value& value, const key_path& path) {
  static const boost::json::array none;
  const auto& found = member(value, path);
  return found.is_array() ? found.get_array() : none;
}

std::string_view text_at(const boost::json::value& value, const key_path& path) {
  const auto& found = member(value, path);
  return found.is_string() ? std::string_view{found.get_string()} : std::string_view{};
}

} // namespace fleetgate::config
