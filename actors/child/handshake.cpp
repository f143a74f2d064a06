#include "actors/child/handshake.hpp"

#include "actors/child/upstream.hpp"
#include "messages/text.hpp"
#include "messages/wire/compose.hpp"

#include <boost/json/serialize.hpp>
#include <fmt/format.h>

#include <algorithm>

namespace fleetgate {
namespace {

server_traits traits_of(protocol_version version, const rpc_message& answer) {
  const auto capabilities = answer.get("capabilities");
  // Completion is older than its capability, which came with 2025-03-26.
  server_traits traits{
      .version = version,
      .completes = raw::is_object(raw::find(capabilities, "completions")) ||
                   version == protocol_version::v2024_11_05,
      .logs = raw::is_object(raw::find(capabilities, "logging")),
      .takes_subscriptions = raw::find(raw::find(capabilities, "resources"), "subscribe") == "true",
      .instructions =
          shortened(raw::text(answer.get("instructions")), limits::server_instructions_bytes)};
  for (const auto which : families) {
    const auto capability = raw::find(capabilities, terms[which].capability);
    traits.offers[which] = !capability.empty() && capability != "null" && capability != "false";
    traits.announces_changes |= raw::find(capability, "listChanged") == "true";
  }
  return traits;
}

bool lists_version(std::string_view versions, bool modern) {
  return std::ranges::any_of(raw::elements(versions), [&](std::string_view name) {
    const auto version = parse_version(raw::text(name));
    return version && is_modern(*version) == modern;
  });
}

} // namespace

to_server handshake::begin(bool expect_legacy) {
  opened_with_discover_ = !expect_legacy;
  return expect_legacy ? send_initialize() : send_discover();
}

handshake::step handshake::on_answer(std::uint64_t id, const rpc_message& answer) {
  return id == first_id_ ? on_discovered(answer) : on_initialized(answer);
}

handshake::step handshake::on_refusal(std::uint64_t id, std::string cause) {
  if (id == first_id_) {
    discover_ = attempt::failed;
  } else {
    initialize_ = attempt::failed;
    cause_ = std::move(cause);
  }
  return after_failure();
}

handshake::step handshake::on_silence() {
  return initialize_ == attempt::unsent ? step{send_initialize()} : keep_waiting{};
}

to_server handshake::send_discover() {
  discover_ = attempt::open;
  return upstream::ask(first_id_, rpc_method::discover, latest_version);
}

to_server handshake::send_initialize() {
  initialize_ = attempt::open;
  auto request =
      upstream::ask(first_id_ + 1, rpc_method::initialize, latest_legacy_version,
                    fmt::format(R"("protocolVersion":"{}","capabilities":{},"clientInfo":{})",
                                to_string(latest_legacy_version),
                                upstream::widest_capabilities(false, declares_roots_),
                                boost::json::serialize(compose::implementation())));
  request.version.reset();
  return request;
}

handshake::step handshake::on_discovered(const rpc_message& answer) {
  if (lists_version(answer.get("supportedVersions"), true)) {
    discovered_ = traits_of(latest_version, answer);
    return initialize_ == attempt::open ? step{keep_waiting{}} : *discovered_;
  }
  const auto supported = raw::find(answer.get("data"), "supported");
  if (lists_version(supported, true) && !std::exchange(repeated_discover_, true))
    return send_discover();
  if (answer.error_code() == rpc_code::unsupported_version && !lists_version(supported, false))
    return given_up{"speaks only protocol versions that Fleetgate does not: " +
                    printable(supported, 200)};
  return on_refusal(first_id_, {});
}

handshake::step handshake::on_initialized(const rpc_message& answer) {
  if (answer.kind() == rpc_message::type::error) {
    auto next =
        on_refusal(first_id_ + 1, "answered initialize with " + upstream::describe_error(answer));
    // A modern server that starts slowly finds both requests, and may refuse this one first.
    const bool may_discover = answer.error_code() == rpc_code::unsupported_version &&
                              discover_ == attempt::open && std::holds_alternative<given_up>(next);
    return may_discover ? step{keep_waiting{}} : next;
  }
  const auto name = raw::text(answer.get("protocolVersion"));
  if (const auto version = parse_version(name); version && !is_modern(*version))
    return traits_of(*version, answer);
  return on_refusal(first_id_ + 1,
                    fmt::format("chose the unknown protocol version \"{}\"", printable(name, 40)));
}

handshake::step handshake::after_failure() {
  if (discovered_)
    return *discovered_;
  if (initialize_ == attempt::unsent)
    return send_initialize();
  if (discover_ == attempt::unsent)
    return send_discover();
  if (initialize_ == attempt::open)
    return keep_waiting{};
  return given_up{cause_};
}

} // namespace fleetgate
