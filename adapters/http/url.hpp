#pragma once

#include "adapters/io/dial.hpp"
#include "messages/secret.hpp"

#include <boost/url/url_view_base.hpp>

namespace fleetgate::http {

inline network_origin origin_of(const boost::urls::url_view_base& url) {
  const bool uses_tls = url.scheme_id() == boost::urls::scheme::https;
  const std::uint16_t usual_port = uses_tls ? 443 : 80;
  return {url.host_address(), url.port().empty() ? usual_port : url.port_number(), uses_tls};
}

inline bool is_loopback(const boost::urls::url_view_base& url) {
  const auto host = url.host();
  return host == "localhost" || host == "[::1]" ||
         (url.host_type() == boost::urls::host_type::ipv4 && host.starts_with("127."));
}

/// What stands in a request's first line.
inline secret target_of(const boost::urls::url_view_base& url) {
  return secret{(url.encoded_path().empty() ? "/" : "") + std::string{url.encoded_target()}};
}

} // namespace fleetgate::http
