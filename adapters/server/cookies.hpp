#pragma once

#include "adapters/http/parser.hpp"
#include "messages/time.hpp"

#include <string>
#include <string_view>

namespace fleetgate {

/// One of the dashboard's cookies. Browsers share cookies between ports, so its name has the port,
/// and two nodes on one host do not sign each other's users out.
class node_cookie {
public:
  node_cookie(const http::head& request, std::string_view purpose);

  /// Empty if the request has none.
  [[nodiscard]] const std::string& value() const { return value_; }

  /// The value of a `Set-Cookie`.
  [[nodiscard]] std::string setting(std::string_view value, seconds lifetime, bool is_secure) const;

private:
  std::string name_;
  std::string value_;
};

inline node_cookie sign_in_cookie(const http::head& request) {
  return {request, "sign-in"};
}

} // namespace fleetgate
