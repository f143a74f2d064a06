#pragma once

#include "messages/registration.hpp"

#include <optional>
#include <string>
#include <string_view>

/// How servers' names become names that every client accepts.
namespace fleetgate::names {

/// A server's name made safe.
std::string prefix_for(std::string_view server_name);

/// The same with a hash of the name, for when another server has or had that prefix.
std::string distinct_prefix_for(std::string_view server_name);

/// `PREFIX__NAME`, or the bare name, if that is valid as it stands.
std::optional<std::string> plain_name(const registration& server, std::string_view upstream);

/// A valid name that ends in a hash of the server and the upstream name.
std::string hashed_name(const registration& server, std::string_view upstream);

/// What goes before a URI or template of this server where the bare one leads to another.
std::string alias_prefix(const registration& server);

/// The part of `uri` that would be such a prefix.
constexpr std::string_view alias_part(std::string_view uri) {
  return uri.substr(0, std::string_view{"fleetgate://01234567/"}.size());
}

} // namespace fleetgate::names
