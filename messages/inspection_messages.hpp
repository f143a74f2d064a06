#pragma once

#include "messages/failure.hpp"
#include "messages/interfaces.hpp"
#include "messages/time.hpp"

#include <boost/describe.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

/// How an operator sees into a running node: its actors, and its servers' logs.
namespace fleetgate {

struct actor_event {
  time_point time;
  std::string message;
};
BOOST_DESCRIBE_STRUCT(actor_event, (), (time, message))

/// An actor that another knows of.
struct roll_entry {
  inspectable_handle actor;
  std::string kind;
  std::uint64_t parent = 0;
};
BOOST_DESCRIBE_STRUCT(roll_entry, (), (actor, kind, parent))

/// What an actor says of itself. It holds no secret and no payload.
struct actor_status {
  std::uint64_t id = 0;
  /// 0 for the supervisor.
  std::uint64_t parent = 0;
  std::string kind;
  /// What it stands for: a server, a principal, a generation's number.
  std::string label;
  std::string state;
  std::size_t mailbox = 0;
  std::uint64_t messages = 0;
  std::size_t open_calls = 0;
  std::uint64_t restarts = 0;
  std::optional<failure> last_error;
  /// The id of a child's process, or 0.
  int process = 0;
  /// Oldest first.
  std::vector<actor_event> events;
  /// Those below it that the supervisor does not know.
  std::vector<roll_entry> members;
};
BOOST_DESCRIBE_STRUCT(actor_status, (),
                      (id, parent, kind, label, state, mailbox, messages, open_calls, restarts,
                       last_error, process, events, members))

/// Gets an `actor_status`.
struct inspect {
  status_reader_handle from;
  bool with_events = false;
};
BOOST_DESCRIBE_STRUCT(inspect, (), (from, with_events))

struct server_logged {
  std::string server;
  /// Printable, and with the server's secrets taken out.
  std::vector<std::string> lines;
};
BOOST_DESCRIBE_STRUCT(server_logged, (), (server, lines))

/// The operator gets a `log_report`.
struct read_log {
  std::string server;
  /// See `report_log`.
  std::optional<std::uint64_t> after;
  operator_handle from;
};
BOOST_DESCRIBE_STRUCT(read_log, (), (server, after, from))

struct forget_log {
  std::string server;
};
BOOST_DESCRIBE_STRUCT(forget_log, (), (server))

} // namespace fleetgate
