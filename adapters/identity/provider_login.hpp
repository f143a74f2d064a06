#pragma once

#include "adapters/http/form.hpp"
#include "adapters/identity/key_source.hpp"
#include "messages/secret.hpp"

namespace fleetgate {

/// Gets a browser's user an access token from the node's OpenID provider. It keeps nothing between
/// the two steps: the browser holds the PKCE verifier, and `state` is a hash of that.
class provider_login {
public:
  provider_login(std::shared_ptr<key_source> source, secret client_secret, std::string callback)
    : source_(std::move(source)), client_secret_(std::move(client_secret)),
      callback_(std::move(callback)) {}

  /// Gives the address to send the browser to. Both answer only after they have returned.
  void begin(const secret& verifier, const std::function<void(outcome<std::string>)>& done) const;

  /// `answer` is the query with which the browser has come back.
  void finish(http::form answer, const secret& verifier,
              const std::function<void(outcome<secret>)>& done) const;

private:
  [[nodiscard]] std::string resource() const;
  [[nodiscard]] outcome<http::fetch_order> token_request(http::form answer,
                                                         const secret& verifier) const;

  std::shared_ptr<key_source> source_;
  secret client_secret_;
  std::string callback_;
};

} // namespace fleetgate
