#pragma once

#include "messages/interfaces.hpp"
#include "messages/loop.hpp"
#include "messages/registration.hpp"

#include <boost/describe.hpp>

#include <string>

namespace fleetgate {

struct child_setup {
  supervisor_handle supervisor;
  connector_handle connector;
  log_handle log;
  registration_ptr server;
  /// The directory of the workspace that it serves, if it serves one alone.
  std::string directory;
  bool may_give_roots = false;
  /// The answer to a legacy server's `roots/list`, or empty if it gets none.
  std::string roots;
  /// Its callers give their roots on request; see `roots_binding`.
  bool roots_on_request = false;
  /// Whether to begin with `initialize`.
  bool expect_legacy = false;
  /// A child that only probes needs no stream of changes.
  bool serves_calls = true;
  /// See `open_link`.
  bool is_confined = false;
  /// Whose login it uses. Empty if it serves nobody, or all.
  std::string principal;
  /// Seeds the jitter of its restarts.
  std::uint64_t seed = 0;
};
BOOST_DESCRIBE_STRUCT(child_setup, (),
                      (supervisor, connector, log, server, directory, may_give_roots, roots,
                       roots_on_request, expect_legacy, serves_calls, is_confined, principal, seed))

/// A child starts its server when it first has work, and keeps it running until it is retired.
child_handle spawn_child(loop& home, child_setup setup);

} // namespace fleetgate
