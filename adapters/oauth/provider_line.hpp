#pragma once

#include "adapters/http/fetch.hpp"
#include "messages/registration.hpp"

#include <functional>
#include <memory>

namespace fleetgate::oauth {

/// How an address that a server or its provider has supplied may be reached, if at all. It must be
/// https and public, unless its host is one that an admin has written into the entry.
outcome<http::fetch_order> way_to(const remote_launch& entry, const std::string& address);

/// Makes requests on behalf of one remote server, under that rule. Its failures follow the
/// server's name.
class provider_line {
public:
  using handler = std::function<void(outcome<http::fetched>)>;

  provider_line(std::shared_ptr<http::client> connections, registration_ptr server)
    : connections_(std::move(connections)), server_(std::move(server)) {}

  [[nodiscard]] const remote_launch& entry() const {
    return std::get<remote_launch>(server_->entry.how);
  }

  /// Only the body and the authorization of `post` count.
  void request(const std::string& address, handler done, http::fetch_order post = {}) const;

  /// Asks the server itself with no token, to hear its challenge.
  void knock(handler done) const;

private:
  std::shared_ptr<http::client> connections_;
  registration_ptr server_;
};

/// A fault of the server or its provider, which no login would mend.
failure unusable(std::string_view cause);

} // namespace fleetgate::oauth
