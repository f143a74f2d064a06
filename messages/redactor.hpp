#pragma once

#include "messages/registration.hpp"

#include <string>
#include <vector>

namespace fleetgate {

/// Takes one server's secrets out of what that server says. Servers like to print their settings.
class redactor {
public:
  /// `others` are a user's tokens and secrets.
  explicit redactor(const launch& how, const std::vector<secret>& others = {});

  [[nodiscard]] std::string operator()(std::string text) const;

  /// Longest first, so that a part cannot spoil the match of its whole.
  [[nodiscard]] const std::vector<secret>& secrets() const { return secrets_; }

private:
  void learn(std::string_view value);

  std::vector<secret> secrets_;
};

} // namespace fleetgate
