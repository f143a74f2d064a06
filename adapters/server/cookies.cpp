#include "adapters/server/cookies.hpp"

#include "messages/text.hpp"

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>

namespace fleetgate {

node_cookie::node_cookie(const http::head& request, std::string_view purpose) {
  const auto host = request.get("host");
  name_ = fmt::format("fleetgate-{}-{}=", purpose,
                      to_number<std::uint16_t>(host.substr(host.rfind(':') + 1)).value_or(0));
  std::vector<std::string> cookies;
  for (const auto& cookie :
       boost::split(cookies, request.get_all("cookie"), boost::is_any_of(";, ")))
    if (cookie.starts_with(name_))
      value_ = cookie.substr(name_.size());
}

/// Lax, as it must come along when a provider or a client sends the browser here.
std::string node_cookie::setting(std::string_view value, seconds lifetime, bool is_secure) const {
  return fmt::format("{}{}; Path=/; Max-Age={}; HttpOnly; SameSite=Lax{}", name_, value,
                     lifetime.count(), is_secure ? "; Secure" : "");
}

} // namespace fleetgate
