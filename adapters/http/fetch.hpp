#pragma once

#include "adapters/http/client.hpp"
#include "messages/limits.hpp"
#include "messages/secret.hpp"

#include <boost/json/value.hpp>

#include <functional>

namespace fleetgate::http {

struct fetch_order {
  std::string url;
  /// See `network_origin`.
  std::string ca_file;
  bool public_only = true;
  /// With one, the request is a POST.
  std::string_view content_type;
  secret body;
  secret authorization;
  /// The body may be a stream with no end, and is of no interest.
  bool wants_head_alone = false;
  /// See `network_origin`.
  std::string socket;
  std::size_t most_bytes = limits::fetched_bytes;
  /// Further lines of the head, each with its end.
  secret headers;
  seconds patience = limits::fetch_time;
};

struct fetched {
  int status = 0;
  /// Null if it is not JSON.
  boost::json::value body;
  /// All its `WWW-Authenticate`.
  std::string challenges;
};

/// Makes a request for a small JSON answer, within its patience, and follows no redirect. A
/// failure's message names the host and the cause.
void fetch(client& connections, fetch_order order, std::function<void(outcome<fetched>)> done);

/// The same, but all that is not a JSON object under status 200 is a failure.
void fetch_object(client& connections, fetch_order order,
                  std::function<void(outcome<boost::json::value>)> done);

} // namespace fleetgate::http
