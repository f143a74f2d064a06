#pragma once

#include "adapters/http/client.hpp"

#include <boost/json/object.hpp>

#include <functional>

namespace fleetgate::http {

struct fetch_order {
  std::string url;
  /// See `network_origin`.
  std::string ca_file;
  bool public_only = true;
};

/// GETs a small JSON object, within `limits::fetch_time`, and follows no redirect. A failure's
/// message names the host and the cause.
void fetch_json(client& connections, const fetch_order& order,
                std::function<void(outcome<boost::json::object>)> done);

} // namespace fleetgate::http
