#pragma once

#include <boost/describe.hpp>
#include <boost/json/fwd.hpp>
#include <boost/system/result.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace fleetgate {

/// Users see these with hyphens: `child-unavailable`.
enum class failure_code : std::uint8_t {
  child_unavailable,
  child_busy,
  child_timeout,
  child_error,
  circuit_open,
  missing_capability,
  too_large,
  rate_limited,
  load_cap_exceeded,
  authorization_required,
  authorization_denied,
  tool_quarantined,
  catalog_generation_stale,
  catalog_digest_mismatch,
  catalog_snapshot_incomplete,
  refresh_deadline_exceeded,
  reingestion_unreconciled,
  invalid_input,
  not_found,
  name_taken,
  store_unavailable,
  node_unavailable,
  internal_error,
};
BOOST_DESCRIBE_ENUM(failure_code, child_unavailable, child_busy, child_timeout, child_error,
                    circuit_open, missing_capability, too_large, rate_limited, load_cap_exceeded,
                    authorization_required, authorization_denied, tool_quarantined,
                    catalog_generation_stale, catalog_digest_mismatch, catalog_snapshot_incomplete,
                    refresh_deadline_exceeded, reingestion_unreconciled, invalid_input, not_found,
                    name_taken, store_unavailable, node_unavailable, internal_error)

/// The one way in which anything fails.
struct failure {
  failure_code code = failure_code::invalid_input;
  /// The cause and the next step. Never holds a secret.
  std::string message;
  /// Whether the same request may succeed later, and is safe to repeat.
  bool retryable = false;
  /// Whether the server may have seen the request.
  bool delivered = false;
  /// Where the caller can log in to the server. It is for that caller's eyes alone.
  std::string login_url;

  bool operator==(const failure&) const = default;
};
BOOST_DESCRIBE_STRUCT(failure, (), (code, message, retryable, delivered, login_url))

/// Whether a user could mend it by logging in to the server.
inline bool needs_login(const failure& problem) {
  return problem.code == failure_code::authorization_required && problem.retryable;
}

template <class Value>
using outcome = boost::system::result<Value, failure>;

std::string to_string(failure_code code);

boost::json::object to_json(const failure& problem);

/// Reads what `to_json` wrote, also inside an RFC 9457 document.
std::optional<failure> failure_from_json(const boost::json::value& value);

} // namespace fleetgate
