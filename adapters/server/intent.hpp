#pragma once

#include "adapters/cluster/frames.hpp"
#include "adapters/oauth/login_desk.hpp"
#include "messages/caller.hpp"
#include "messages/control_messages.hpp"
#include "messages/session_messages.hpp"

#include <functional>
#include <variant>

namespace fleetgate {

class response;

/// What an HTTP request asks of the node. The endpoints work it out, and the connection does it.
namespace intent {

/// The endpoint has written the response.
struct answered {};

/// The caller lacks the role for this route.
struct forbidden {
  std::string reason;
};

/// Names a session: a legacy one by its id, or the caller's stateless one in a directory.
struct session_choice {
  enum class kind : std::uint8_t { stateless, legacy, new_legacy };

  kind era = kind::stateless;
  std::string id;
  std::string directory;
  /// See `open_session`.
  bool is_agent = true;
};

/// Give a message to a session, and relay what it answers.
struct converse {
  session_choice session;
  /// With no client yet: the connection fills that in.
  std::variant<from_client, batch_from_client, open_stream> message;
  bool takes_events = false;
  /// If set, this writes the response from the last message.
  void (*present)(response& reply, const splice& answer) = nullptr;
};

struct end_session {
  std::string id;
};

/// Ask the supervisor. A failure is sent as such; `present` writes any other report.
struct control {
  control_command command;
  std::function<void(response& reply, const control_report& report)> present;
};

/// Ask the supervisor again and again, and send each report as an event.
struct follow {
  control_command command;
  /// Gives the events, if there is any news, and moves the command on to the next.
  std::vector<stream_event> (*describe)(const control_report& report,
                                        control_command& command) = nullptr;
  milliseconds pause{};
};

/// Turn the connection into that of a trace.
struct record {
  bool with_payloads = false;
};

/// Turn the connection into that of a `fleetgate stdio`.
struct attach {
  std::string directory;
  /// Empty for all that the owner may do.
  std::string profile;
  std::optional<tool_mode> tools;
};

/// What follows the first step of a request that has two.
using sequel = std::variant<failure, control, converse, oauth::page>;
using go_on = std::function<void(sequel)>;

/// Ask the supervisor, and go on as `next` says. A failure is sent as such.
struct chain {
  control_command command;
  std::function<sequel(const control_report& report)> next;
};

/// Do work that ends later. It must go on only after it has returned.
struct errand {
  std::function<void(const go_on& done)> run;
};

using any = std::variant<converse, chain, errand, answered, forbidden, end_session, control, follow,
                         record, attach, oauth::visit, cluster::child_wanted>;

} // namespace intent
} // namespace fleetgate
