#include "adapters/discovery/addresses.hpp"

#include "adapters/http/url.hpp"
#include "messages/graph.hpp"
#include "messages/text.hpp"

#include <boost/algorithm/string.hpp>
#include <boost/url/authority_view.hpp>
#include <boost/url/parse.hpp>
#include <boost/url/url_view.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

namespace fleetgate::discovery {
namespace {

constexpr auto npos = std::string_view::npos;
constexpr double url_confidence = 0.9;
constexpr double mention_confidence = 0.6;

/// Only these count as URLs in an entry, so that a password with "://" in it does not.
const std::map<std::string, std::uint16_t, std::less<>>& usual_ports() {
  static const std::map<std::string, std::uint16_t, std::less<>> ports{
      {"amqp", 5672},   {"amqps", 5671},     {"bolt", 7687},     {"clickhouse", 9000},
      {"ftp", 21},      {"grpc", 0},         {"http", 80},       {"https", 443},
      {"imap", 143},    {"imaps", 993},      {"kafka", 9092},    {"ldap", 389},
      {"ldaps", 636},   {"mariadb", 3306},   {"mongodb", 27017}, {"mqtt", 1883},
      {"mqtts", 8883},  {"mssql", 1433},     {"mysql", 3306},    {"nats", 4222},
      {"neo4j", 7687},  {"oracle", 1521},    {"postgres", 5432}, {"postgresql", 5432},
      {"redis", 6379},  {"rediss", 6379},    {"sftp", 22},       {"smtp", 25},
      {"smtps", 465},   {"sqlserver", 1433}, {"ssh", 22},        {"tcp", 0},
      {"valkey", 6379}, {"ws", 80},          {"wss", 443}};
  return ports;
}

std::string lowered(std::string_view text) {
  return boost::to_lower_copy(std::string{text}, std::locale::classic());
}

/// Without a driver's name, as in "postgresql+asyncpg".
std::string scheme_of(std::string_view url) {
  return lowered(url.substr(0, url.find_first_of("+:")));
}

std::optional<host_port> read_authority(std::string_view text, std::uint16_t usual_port) {
  const auto authority = boost::urls::parse_authority(text);
  if (!authority || (authority->has_port() && authority->port_number() == 0))
    return std::nullopt;
  auto host = lowered(authority->host_address());
  const auto is_plain = [](char letter) {
    return is_name_character(letter) || letter == '.' || letter == ':';
  };
  if (host.empty() || host.size() > limits::graph_text_bytes ||
      !std::ranges::all_of(host, is_plain))
    return std::nullopt;
  return host_port{std::move(host), authority->has_port() ? authority->port_number() : usual_port};
}

/// Each word of `text` from its scheme on.
std::vector<std::string_view> urls_in(std::string_view text) {
  constexpr std::string_view scheme_letters =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+";
  std::vector<std::string_view> urls;
  for (auto mark = text.find("://"); mark != npos && mark > 0; mark = text.find("://")) {
    const auto start = text.find_last_not_of(scheme_letters, mark - 1) + 1;
    auto end = std::min(text.find_first_of(" \t\r\n\"'", mark), text.size());
    // A password may hold these too.
    if (const auto at = text.find('@', end); at != npos && at < text.find("://", end))
      end = std::min(text.find_first_of(" \t\r\n\"'", at), text.size());
    // In a list, the next one begins after a comma.
    if (const auto next = text.substr(0, end).find("://", mark + 1);
        next != npos && text.find('@', mark) >= end)
      end = std::min(end, text.find(',', mark));
    urls.push_back(text.substr(start, end - start));
    text.remove_prefix(end);
  }
  return urls;
}

/// Where a launcher gets the server from, or where a browser is sent, is nothing that it talks to.
bool names_no_service(std::string_view name) {
  constexpr std::array starts{"pip_",       "uv_",           "npm_config_",
                              "--index",    "--extra-index", "--default-index",
                              "--registry", "--from",        "--with"};
  const auto word = lowered(name);
  return boost::contains(word, "redirect") || boost::contains(word, "callback") ||
         std::ranges::any_of(starts, [&](const char* start) { return word.starts_with(start); });
}

/// From a name such as `REDIS_HOST`, or 0.
std::uint16_t usual_port_for(const std::string& variable) {
  const auto word = lowered(variable.substr(0, variable.find('_')));
  const auto found = usual_ports().find(word == "pghost" || word == "pg" ? "postgres" : word);
  return found != usual_ports().end() ? found->second : 0;
}

/// `DB_HOST` with `DB_PORT`, or `PGHOST` with `PGPORT`. A bare `HOST` is where the server listens.
std::optional<host_port> host_in_variable(const std::string& name, const secret_map& variables) {
  constexpr std::array endings{"HOST", "HOSTNAME", "_ENDPOINT", "_ADDR"};
  const auto* const ending = std::ranges::find_if(
      endings, [&](std::string_view end) { return name.ends_with(end) && name != end; });
  const auto& value = variables.at(name).reveal();
  if (ending == endings.end() || value == "0.0.0.0" || value.find('@') != npos)
    return std::nullopt;
  // An address may as well be a wallet's, and an endpoint a path.
  if (**ending == '_' && value.find_first_of(".:") == npos)
    return std::nullopt;
  const auto stem = name.substr(0, name.size() - std::string_view{*ending}.size());
  const auto port = variables.find(stem + (**ending == '_' ? "_PORT" : "PORT"));
  return read_authority(value, port != variables.end()
                                   ? to_number<std::uint16_t>(port->second.reveal()).value_or(0)
                                   : usual_port_for(name));
}

class guess_list {
public:
  void add(std::optional<host_port> where, const std::string& evidence) {
    if (where && guesses.size() < limits::kept_peers &&
        std::ranges::count(guesses, *where, &guess::where) == 0)
      guesses.push_back({std::move(*where), evidence, mention_confidence});
  }

  void add_urls(std::string_view text, const std::string& evidence) {
    for (const auto url : urls_in(text))
      if (usual_ports().contains(scheme_of(url)))
        add(host_of(url), evidence);
  }

  std::vector<guess> guesses;
};

std::string public_word(std::string_view word) {
  constexpr std::string_view hidden = "<redacted>";
  if (word.find("://") != npos) {
    const auto urls = urls_in(word);
    const auto where = urls.empty() ? std::nullopt : host_of(urls.front());
    return std::string{where ? name_in(where->service_id()) : hidden};
  }
  if (const auto at = word.rfind('@'); at != npos && word.find(':') < at)
    word.remove_prefix(at + 1);
  const auto equals = word.find('=');
  const auto is_in_key = [key = lowered(word.substr(0, equals))](const char* part) {
    return boost::contains(key, part);
  };
  return equals == npos ||
                 std::ranges::none_of(
                     std::array{"auth", "key", "pass", "pw", "secret", "sig", "token"}, is_in_key)
             ? std::string{word}
             : fmt::format("{}={}", word.substr(0, equals), hidden);
}

} // namespace

std::string host_port::address() const {
  constexpr std::array own_names{"127.0.0.1", "::1", "0.0.0.0", "::", "host.docker.internal"};
  if (std::ranges::count(own_names, host) > 0)
    return host_port{"localhost", port}.address();
  const auto bracketed = host.find(':') == npos ? host : fmt::format("[{}]", host);
  return port == 0 ? bracketed : fmt::format("{}:{}", bracketed, port);
}

std::string host_port::service_id() const {
  const bool is_usual = port == usual_ports().at("https");
  return node_id(node_type::service, (is_usual ? host_port{host} : *this).address());
}

std::optional<host_port> host_of(std::string_view url) {
  const auto mark = url.find("://");
  const auto scheme = mark == npos ? "" : scheme_of(url);
  const auto rest = url.substr(mark == npos ? 0 : mark + 3);
  auto authority = rest.substr(0, rest.find_first_of("/?#"));
  // An "@" further on may end a password that holds one of those, unless it begins a path's
  // segment.
  if (const auto at = rest.rfind('@');
      at != npos && at > authority.size() &&
      (rest[at - 1] != '/' || authority.find(':') != npos || authority.find('.') == npos))
    return std::nullopt;
  authority.remove_prefix(authority.rfind('@') + 1);
  const auto usual = usual_ports().find(scheme);
  return read_authority(authority.substr(0, authority.find_first_of(",;")),
                        usual != usual_ports().end() ? usual->second : 0);
}

bool names_a_path(std::string_view url) {
  const auto parsed = boost::urls::parse_uri(url);
  return parsed && scheme_of(url).starts_with("http") && parsed->encoded_path().size() > 1;
}

std::vector<guess> guess_hosts(const launch& how) {
  if (const auto* const remote = std::get_if<remote_launch>(&how)) {
    const auto origin = http::origin_of(boost::urls::parse_uri(remote->url.reveal()).value());
    return {
        {{lowered(printable(origin.host)), origin.port}, "the host of its URL", url_confidence}};
  }
  const auto& process = std::get<process_launch>(how);
  guess_list found;
  for (const auto& [name, value] : process.environment) {
    if (names_no_service(name))
      continue;
    const auto evidence = fmt::format("named in its variable {}", public_label(name));
    found.add_urls(value.reveal(), evidence);
    found.add(host_in_variable(name, process.environment), evidence);
  }
  for (std::string_view previous; const auto& argument : process.arguments) {
    const std::string_view text = argument.reveal();
    const auto option = text.starts_with('-') ? text.substr(0, text.find('=')) : previous;
    if (!names_no_service(option))
      found.add_urls(text, "named in its arguments");
    previous = text.starts_with('-') && option == text ? text : "";
  }
  return std::move(found.guesses);
}

std::string public_label(std::string_view text) {
  if (text.find_first_of(":=") == npos)
    return printable(text, limits::graph_text_bytes);
  std::vector<std::string> words;
  boost::split(words, printable(text), boost::is_space(std::locale::classic()));
  std::ranges::transform(words, words.begin(), public_word);
  return shortened(boost::join(words, " "), limits::graph_text_bytes);
}

} // namespace fleetgate::discovery
