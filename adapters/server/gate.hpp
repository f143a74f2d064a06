#pragma once

#include "adapters/cluster/membership.hpp"
#include "adapters/identity/key_source.hpp"
#include "adapters/identity/provider_login.hpp"
#include "adapters/io/byte_budget.hpp"
#include "adapters/io/listener.hpp"
#include "adapters/oauth/login_desk.hpp"
#include "adapters/server/authenticator.hpp"
#include "adapters/server/origin_policy.hpp"
#include "adapters/server/rate_limiter.hpp"
#include "adapters/server/session_table.hpp"
#include "adapters/system/data_directory.hpp"
#include "adapters/telemetry/instruments.hpp"
#include "messages/interfaces.hpp"
#include "messages/loop.hpp"

#include <functional>
#include <memory>
#include <vector>

namespace fleetgate {

/// Takes over a connection, and answers on it with a trace.
using trace_starter =
    std::function<void(const verified_caller& caller, channel_ptr stream, bool with_payloads)>;

/// What all of a node's connections share. It lives on the served loop.
struct gate {
  supervisor_handle supervisor;
  audit_handle audit;
  authenticator tokens;
  /// Where clients reach the node, with no slash at the end.
  std::string public_url;
  origin_policy origins;
  data_directory files;
  trace_starter start_trace;
  /// How long a legacy HTTP session lasts without a request or a stream.
  milliseconds session_idle;
  oauth::login_desk& logins;
  instruments& measured;
  io_context& io;
  /// Null on a node that is in no cluster.
  cluster::membership* cluster = nullptr;
  /// Null without an OpenID provider.
  std::shared_ptr<key_source> keys;
  /// Set if its users can sign in to the dashboard.
  std::optional<provider_login> provider;
  /// The bodies that are arriving, with a token and with none or one that waits for those keys.
  byte_budget proven_bodies{limits::arriving_request_bytes};
  byte_budget unproven_bodies{limits::unproven_bytes};
  rate_limiter rates;
  session_table sessions;
  /// Exchanges are numbered across connections, since several can share a session.
  std::uint64_t last_exchange = 0;

  /// See `node_mark`.
  [[nodiscard]] std::string mark() const { return cluster != nullptr ? cluster->mark() : ""; }
};

/// Serves HTTP on these listeners, from the moment that it has the tokens.
void open_gate(loop& home, std::shared_ptr<gate> shared,
               std::vector<std::shared_ptr<listener>> listeners);

} // namespace fleetgate
