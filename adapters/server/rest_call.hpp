#pragma once

#include "adapters/http/parser.hpp"
#include "adapters/server/gate.hpp"
#include "adapters/server/intent.hpp"

#include <boost/url/params_view.hpp>

namespace fleetgate {

/// A REST request that has found its route.
struct rest_call {
  /// What `*` in the route's path stands for.
  std::string name;
  /// The query's `directory`, from which names are looked up and in which tools work.
  std::string directory;
  boost::urls::params_view query;
  const http::head& head;
  const std::string& body;
  gate& node;
  response& reply;
  const proof& proved;
  const verified_caller& caller;

  [[nodiscard]] std::string parameter(std::string_view key) const {
    const auto found = query.find(key);
    return found == query.end() ? "" : (*found).value;
  }
};

using rest_plan = outcome<intent::any>;

} // namespace fleetgate
