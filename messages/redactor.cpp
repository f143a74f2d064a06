#include "messages/redactor.hpp"

#include <boost/algorithm/string.hpp>
#include <boost/url/parse.hpp>
#include <boost/url/url_view.hpp>

#include <algorithm>
#include <array>

namespace fleetgate {
namespace {

/// Shorter values, such as "true" and "stdio", would turn up in every line.
constexpr std::size_t shortest_secret = 6;

/// These are no secrets, and "cannot find <redacted>" would help nobody.
bool is_option_or_script(std::string_view argument) {
  constexpr std::array endings{".js", ".mjs", ".cjs", ".ts", ".py", ".sh", ".jar"};
  const auto is_ending = [&](const char* ending) { return argument.ends_with(ending); };
  return argument.find_first_of("=:") == std::string_view::npos &&
         (argument.starts_with("--") || std::ranges::any_of(endings, is_ending));
}

} // namespace

redactor::redactor(const launch& how, const std::vector<secret>& others) {
  for (const auto& other : others)
    learn(other.reveal());
  if (const auto* const process = std::get_if<process_launch>(&how)) {
    for (const auto& argument : process->arguments)
      if (!is_option_or_script(argument.reveal()))
        learn(argument.reveal());
    for (const auto& [name, value] : process->environment)
      learn(value.reveal());
  } else {
    const auto& remote = std::get<remote_launch>(how);
    learn(remote.url.reveal());
    if (remote.oauth.client_secret)
      learn(remote.oauth.client_secret->reveal());
    for (const auto& [name, value] : remote.headers)
      learn(value.reveal());
  }
  std::ranges::stable_sort(secrets_, std::greater{},
                           [](const secret& value) { return value.reveal().size(); });
}

/// Also learns the parts that a server would print alone: the token of "Bearer TOKEN" or
/// "--key=TOKEN", each line of a key, and a URL's password, path segments and query values.
void redactor::learn(std::string_view value) {
  std::vector<std::string> parts;
  boost::split(parts, value, boost::is_any_of("\r\n"));
  if (const auto separator = value.find('='); separator != std::string_view::npos)
    parts.emplace_back(value.substr(separator + 1));
  if (const auto space = value.rfind(' '); space != std::string_view::npos && value[0] != '/')
    parts.emplace_back(value.substr(space + 1));
  if (const auto url = boost::urls::parse_uri(value)) {
    parts.emplace_back(url->encoded_password());
    parts.push_back(url->password());
    for (const auto segment : url->encoded_segments())
      parts.emplace_back(segment);
    for (const auto& parameter : url->encoded_params())
      parts.emplace_back(parameter.value);
    for (const auto& parameter : url->params())
      parts.push_back(parameter.value);
  }
  for (auto& part : parts)
    if (part.size() >= shortest_secret)
      secrets_.emplace_back(std::move(part));
}

std::string redactor::operator()(std::string text) const {
  for (const auto& value : secrets_)
    if (text.find(value.reveal()) != std::string::npos)
      boost::replace_all(text, value.reveal(), "<redacted>");
  return text;
}

} // namespace fleetgate
