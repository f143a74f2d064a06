#pragma once

#include "messages/failure.hpp"

#include <boost/json/value.hpp>

#include <string>
#include <vector>

/// What commands print. Text from servers and files is made printable here, whoever wrote it.
namespace fleetgate::terminal {

/// A line on standard output.
void say(std::string_view line);
void say(const std::vector<std::string>& lines);

/// A line on standard error, for progress and for what went wrong.
void remark(std::string_view line);

/// Columns, each as wide as its widest cell.
void table(const std::vector<std::vector<std::string>>& rows);

/// JSON text, indented, with every value as it was written.
void json(std::string_view text);
void json(const boost::json::value& value);

/// One of many reports, on a line of its own.
void json_line(const boost::json::value& value);

/// Makes room for the next view of something that is watched.
void clear();

/// Prints a failure, and gives the exit status for it.
int fail(const failure& problem, bool as_json);

/// A string member of a report, or the text of any other.
std::string text_at(const boost::json::value& report, std::string_view pointer);

/// The strings of an array, with spaces between them.
std::string joined(const boost::json::value& texts);

/// A line of standard input. A terminal is asked for it by name, and does not show it.
std::string read_secret(std::string_view name);

/// "1 tool", "2 tools".
std::string counted(std::int64_t count, std::string_view noun);

} // namespace fleetgate::terminal
