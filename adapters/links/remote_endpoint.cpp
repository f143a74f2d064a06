#include "adapters/links/remote_endpoint.hpp"

#include "adapters/http/mcp_headers.hpp"
#include "adapters/http/url.hpp"
#include "messages/encoding.hpp"
#include "messages/text.hpp"
#include "messages/version.hpp"

#include <boost/url/parse.hpp>
#include <boost/url/url.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace fleetgate {
namespace {

namespace urls = boost::urls;
using namespace std::string_view_literals;

/// The transport writes these itself. A second copy from an entry would break the framing.
constexpr std::array reserved_headers{
    "Accept"sv,           "Accept-Encoding"sv,   "Connection"sv,      "Content-Length"sv,
    "Content-Type"sv,     "Transfer-Encoding"sv, http::method_header, http::name_header,
    http::session_header, http::version_header};

secret header_lines(const remote_launch& launch, const urls::url_view& url) {
  std::string lines;
  const auto add = [&](std::string_view name, std::string_view value) {
    fmt::format_to(std::back_inserter(lines), "{}: {}\r\n", name, value);
  };
  const auto add_unless_declared = [&](std::string_view name, std::string_view value) {
    const auto is_it = [&](const auto& header) { return equals_ignoring_case(header.first, name); };
    if (std::ranges::none_of(launch.headers, is_it))
      add(name, value);
  };
  add_unless_declared("Host", url.encoded_host_and_port());
  add_unless_declared("User-Agent", fmt::format("fleetgate/{}", product_version()));
  if (url.has_userinfo())
    add_unless_declared("Authorization", "Basic " + to_base64(url.user() + ":" + url.password()));
  for (const auto& header : launch.headers)
    if (std::ranges::none_of(reserved_headers, [&](std::string_view reserved) {
          return equals_ignoring_case(header.first, reserved);
        }))
      add(header.first, header.second.reveal());
  return secret{std::move(lines)};
}

} // namespace

remote_endpoint::remote_endpoint(const remote_launch& launch) {
  const auto url = urls::parse_uri(launch.url.reveal()).value();
  origin_ = http::origin_of(url);
  origin_.ca_file = launch.ca_file;
  origin_.public_only = launch.public_only;
  authority_ = public_target(launch);
  target_ = http::target_of(url);
  headers_ = header_lines(launch, url);
}

bool remote_endpoint::follow(std::string_view location) {
  const auto reference = urls::parse_uri_reference(location);
  urls::url moved{
      fmt::format("{}://{}{}", origin_.uses_tls ? "https" : "http", authority_, target_.reveal())};
  if (location.empty() || !reference || !moved.resolve(*reference) ||
      http::origin_of(moved) != network_origin{origin_.host, origin_.port, origin_.uses_tls})
    return false;
  target_ = http::target_of(moved);
  return true;
}

void remote_endpoint::write_request(splice& out, std::string_view method, const to_server& message,
                                    std::string_view session, std::string_view last_event,
                                    const secret* bearer) const {
  const auto add = [&](std::string_view name, std::string_view value) {
    out << name << ": " << value << "\r\n";
  };
  out << method << " " << target_.reveal() << " HTTP/1.1\r\n" << headers_.reveal();
  if (bearer != nullptr)
    out << "Authorization: Bearer " << bearer->reveal() << "\r\n";
  if (!session.empty())
    add(http::session_header, session);
  if (!last_event.empty())
    add("Last-Event-ID", last_event);
  if (message.version)
    add(http::version_header, to_string(*message.version));
  if (message.version && is_modern(*message.version) && message.method != rpc_method::other) {
    add(http::method_header, to_string(message.method));
    if (has_name_header(message.method))
      add(http::name_header, http::encode_value(raw::text(message.target.view())));
    for (const auto& [name, value] : message.headers)
      add(std::string{http::parameter_prefix} + name, http::encode_value(value));
  }
  if (method != "POST") {
    out << "Accept: text/event-stream\r\n\r\n";
    return;
  }
  out << "Accept: application/json, text/event-stream\r\nContent-Type: application/json\r\n"
         "Content-Length: "
      << message.text.size() << "\r\n\r\n"
      << message.text;
}

} // namespace fleetgate
