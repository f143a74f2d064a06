#pragma once

#include "messages/limits.hpp"

#include <cstdint>
#include <string>
#include <vector>

namespace fleetgate {

struct cluster_settings {
  /// Empty for a node that is in no cluster.
  std::vector<std::string> etcd;
  std::string etcd_user;
  std::string etcd_password_file;
  std::string etcd_ca_file;
  std::string etcd_prefix = "/fleetgate/";
  /// Empty for one that is made from the machine's name and the data directory.
  std::string node_name;
  /// Where other nodes reach this one. Empty for the address that it listens on.
  std::string node_url;
  /// The authority of their certificates.
  std::string node_ca_file;
  std::int64_t token_trust_s = limits::token_trust.count();
};

} // namespace fleetgate
