#pragma once

#include <boost/describe.hpp>

#include <cstdint>
#include <optional>
#include <string>

namespace fleetgate {

enum class audit_kind : std::uint8_t { call, denial, login, read, change, definition, loss };
BOOST_DESCRIBE_ENUM(audit_kind, call, denial, login, read, change, definition, loss)

/// Something that happened, for the audit log, which adds the time. It holds no payload.
struct audit_entry {
  audit_kind kind = audit_kind::call;
  /// Empty for the node itself, and for a caller who proved nothing.
  std::string principal;
  /// An MCP method, or an operator's command.
  std::string action;
  std::string target;
  std::string server;
  /// "ok", or a failure's code, or another word that docs/audit.md lists.
  std::string outcome;
  /// For a call.
  std::int64_t microseconds = 0;
  std::string detail;
  /// See `from_client`. It is not written to the log.
  std::string span;

  bool operator==(const audit_entry&) const = default;
};
BOOST_DESCRIBE_STRUCT(audit_entry, (),
                      (kind, principal, action, target, server, outcome, microseconds, detail,
                       span))

/// What is empty matches all.
struct audit_query {
  std::optional<audit_kind> kind;
  std::string principal;
  std::string server;
  std::string outcome;
  /// A glob.
  std::string target;
  /// Milliseconds since 1970.
  std::int64_t since = 0;
  /// The oldest records after this id. Without it, the newest.
  std::optional<std::uint64_t> after;
  std::size_t limit = 0;
};
BOOST_DESCRIBE_STRUCT(audit_query, (),
                      (kind, principal, server, outcome, target, since, after, limit))

} // namespace fleetgate
