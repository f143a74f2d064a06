#include "messages/registration.hpp"

#include "messages/text.hpp"
#include "messages/user_secrets.hpp"

#include <boost/url/parse.hpp>
#include <boost/url/url_view.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace fleetgate {
namespace {

using complaint = std::optional<std::string>;

bool has_nul(const std::string& text) {
  return text.find('\0') != std::string::npos;
}

complaint check_name(const std::string& name) {
  if (name.empty() || name.size() > limits::server_name_bytes)
    return fmt::format("a server's name must have 1 to {} bytes", limits::server_name_bytes);
  if (printable(name) != name || name.find("@/") != std::string::npos)
    return "a server's name cannot hold control characters or \"@/\"";
  return std::nullopt;
}

complaint check_settings(const server_settings& settings) {
  if (settings.prefix && (settings.prefix->size() > limits::prefix_length ||
                          !std::ranges::all_of(*settings.prefix, is_name_character)))
    return fmt::format(R"("prefix" takes up to {} letters, digits, "_" and "-")",
                       limits::prefix_length);
  if (settings.max_timeout && *settings.max_timeout < settings.timeout)
    return R"("max_timeout_s" cannot be less than "timeout_s")";
  return std::nullopt;
}

complaint check_launch(const process_launch& process) {
  if (process.command.empty())
    return "\"command\" is empty";
  const auto hides_nul = [](const secret& text) { return has_nul(text.reveal()); };
  if (has_nul(process.command) || has_nul(process.directory) ||
      std::ranges::any_of(process.arguments, hides_nul))
    return "a command, argument or directory cannot hold a NUL character";
  for (const auto& [name, value] : process.environment)
    if (name.empty() || name.find('=') != std::string::npos || has_nul(name) || hides_nul(value))
      return fmt::format("\"{}\" cannot be set as an environment variable", printable(name));
  return std::nullopt;
}

complaint check_oauth(const remote_launch& remote) {
  const auto& oauth = remote.oauth;
  if (oauth != oauth_settings{} && has_own_authorization(remote))
    return R"(it has both "oauth" and an Authorization of its own; keep one)";
  if (oauth.client_secret && oauth.client_id.empty())
    return R"("oauth.client_secret" needs a "client_id")";
  if (oauth.is_machine && !oauth.client_secret)
    return R"(client credentials need a "client_id" and a "client_secret" in "oauth")";
  if (!std::ranges::all_of(oauth.scopes, is_scope))
    return R"(a scope in "oauth.scopes" cannot hold quotes, or characters that are not ASCII)";
  if (const auto issuer = boost::urls::parse_uri(oauth.issuer);
      !oauth.issuer.empty() &&
      (!issuer || issuer->encoded_host().empty() || issuer->has_userinfo()))
    return R"("oauth.issuer" must be the provider's https:// address)";
  return std::nullopt;
}

complaint check_launch(const remote_launch& remote) {
  const auto url = boost::urls::parse_uri(remote.url.reveal());
  if (!url || url->encoded_host().empty() ||
      (url->scheme_id() != boost::urls::scheme::http &&
       url->scheme_id() != boost::urls::scheme::https))
    return "\"url\" must be an http:// or https:// address, with special characters "
           "percent-encoded";
  if (!url->port().empty() && url->port_number() == 0)
    return "the port in \"url\" must be between 1 and 65535";
  if (!remote.ca_file.empty() && (!remote.ca_file.starts_with('/') || has_nul(remote.ca_file)))
    return "\"ca_file\" must be an absolute path";
  for (const auto& [name, value] : remote.headers) {
    if (!is_header_name(name))
      return fmt::format("\"{}\" is not a valid header name", printable(name));
    if (printable(value.reveal()) != value.reveal())
      return fmt::format("the header \"{}\" holds a line break or a control character", name);
  }
  return check_oauth(remote);
}

} // namespace

bool has_own_authorization(const remote_launch& remote) {
  const auto url = boost::urls::parse_uri(remote.url.reveal());
  return (url && url->has_userinfo()) ||
         std::ranges::any_of(remote.headers, [](const auto& header) {
           return equals_ignoring_case(header.first, "Authorization");
         });
}

std::string server_id(std::string_view name, std::string_view workspace) {
  return workspace.empty() ? std::string{name} : fmt::format("{}@{}", name, workspace);
}

std::string public_target(const launch& how) {
  if (const auto* process = std::get_if<process_launch>(&how)) {
    // A whole command line typed as the command may hold secrets after its first word.
    const auto first_word = process->command.substr(0, process->command.find(" -"));
    const auto launcher = first_word.substr(first_word.rfind('/') + 1);
    return printable(launcher.substr(0, launcher.find(' ')));
  }
  const auto url = boost::urls::parse_uri(std::get<remote_launch>(how).url.reveal());
  return url ? std::string{url->encoded_host_and_port()} : std::string{};
}

std::optional<failure> check_entry(const server_entry& entry) {
  const auto launch_complaint = std::visit([](auto& how) { return check_launch(how); }, entry.how);
  for (const auto& found : std::array{check_name(entry.name), check_settings(entry.settings),
                                      user_secrets::check(entry), launch_complaint})
    if (found)
      return failure{failure_code::invalid_input, *found};
  return std::nullopt;
}

} // namespace fleetgate
