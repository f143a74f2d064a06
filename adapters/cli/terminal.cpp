#include "adapters/cli/terminal.hpp"

#include "adapters/system/descriptor.hpp"
#include "messages/text.hpp"
#include "messages/wire/json_reader.hpp"
#include "messages/wire/raw_json.hpp"

#include <boost/json.hpp>
#include <fmt/format.h>

#include <cerrno>
#include <cstdlib>
#include <iostream>

#include <unistd.h>

namespace fleetgate::terminal {
namespace {

/// A command that follows something would otherwise outlive the pipe that it writes to.
void print(std::string_view text) {
  if (!write_all(STDOUT_FILENO, text) && errno == EPIPE)
    std::quick_exit(1);
}

void indent_value(raw::reader& source, std::string& out, std::size_t depth) {
  const char opening = source.peek();
  if (opening != '{' && opening != '[') {
    out += source.value();
    return;
  }
  bool is_first = true;
  const auto item = [&](std::string_view key = {}) {
    out.append(std::exchange(is_first, false) ? "\n" : ",\n").append(2 * (depth + 1), ' ');
    out.append(key).append(key.empty() ? "" : ": ");
    indent_value(source, out, depth + 1);
  };
  out += opening;
  if (opening == '{')
    source.object(item);
  else
    source.array(item);
  if (!is_first)
    out.append("\n").append(2 * depth, ' ');
  out += opening == '{' ? '}' : ']';
}

/// Boost.JSON would write 0.3 as 3E-1.
void write_value(const boost::json::value& value, std::string& out) {
  const auto separate = [&] { out += out.back() == '{' || out.back() == '[' ? "" : ","; };
  if (value.is_object()) {
    out += '{';
    for (const auto& [key, member] : value.get_object()) {
      separate();
      write_value(member, out.append(raw::quote(key)).append(":"));
    }
    out += '}';
  } else if (value.is_array()) {
    out += '[';
    for (const auto& element : value.get_array()) {
      separate();
      write_value(element, out);
    }
    out += ']';
  } else {
    out += value.is_double() ? fmt::format("{:.15g}", value.get_double())
                             : boost::json::serialize(value);
  }
}

std::string text_of(const boost::json::value& value) {
  std::string text;
  write_value(value, text);
  return text;
}

} // namespace

void say(std::string_view line) {
  print(printable(line) + "\n");
}

void say(const std::vector<std::string>& lines) {
  std::string text;
  for (const auto& line : lines)
    text.append(printable(line)).append("\n");
  print(text);
}

void remark(std::string_view line) {
  write_all(STDERR_FILENO, printable(line) + "\n");
}

void table(const std::vector<std::vector<std::string>>& rows) {
  std::vector<std::size_t> widths(rows.front().size());
  for (const auto& row : rows)
    for (std::size_t column = 0; column < widths.size(); ++column)
      widths[column] = std::max(widths[column], row[column].size());
  std::string text;
  for (const auto& row : rows) {
    for (std::size_t column = 0; column < widths.size(); ++column)
      text += fmt::format("{:<{}}", printable(row[column]), widths[column] + 2);
    text.erase(text.find_last_not_of(' ') + 1).append("\n");
  }
  print(text);
}

void json(std::string_view text) {
  raw::reader source{text};
  std::string out;
  indent_value(source, out, 0);
  print(out + "\n");
}

void json(const boost::json::value& value) {
  json(std::string_view{text_of(value)});
}

void json_line(const boost::json::value& value) {
  print(text_of(value) + "\n");
}

void clear() {
  print(isatty(STDOUT_FILENO) != 0 ? "\033[H\033[J" : "\n");
}

int fail(const failure& problem, bool as_json) {
  if (as_json)
    json(boost::json::object{{"error", to_json(problem)}});
  remark(fmt::format("fleetgate: {} [{}]", problem.message, to_string(problem.code)));
  return 1;
}

std::string text_at(const boost::json::value& report, std::string_view pointer) {
  boost::json::error_code missing;
  const auto* const found = report.find_pointer(pointer, missing);
  if (found == nullptr || found->is_null())
    return {};
  return found->is_string() ? std::string{found->get_string()} : boost::json::serialize(*found);
}

std::string joined(const boost::json::value& texts) {
  return fmt::to_string(fmt::join(boost::json::value_to<std::vector<std::string>>(texts), " "));
}

std::string read_secret(std::string_view name) {
  if (isatty(STDIN_FILENO) != 0)
    if (const char* const typed = getpass(fmt::format("{}: ", printable(name)).c_str()))
      return typed;
  std::string line;
  std::getline(std::cin, line);
  return line;
}

std::string counted(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

} // namespace fleetgate::terminal
