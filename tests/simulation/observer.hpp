#pragma once

#include "messages/actor.hpp"
#include "messages/catalog_messages.hpp"
#include "messages/child_messages.hpp"
#include "messages/control_messages.hpp"
#include "messages/link_messages.hpp"
#include "messages/session_messages.hpp"
#include "runtime/trace/writer.hpp"
#include "tests/simulation/world.hpp"

namespace fleetgate::simulation {

/// Makes actors throw, and records them.
class observer final : public journal {
public:
  explicit observer(std::uint64_t seed) : chance_(seed) {}

  void begin_faults() {
    injects_ = true;
    if (take() == 0)
      begin_take();
  }

  void end_faults() { injects_ = false; }

  void begin_recording(const snapshot_ptr& catalog, bool with_payloads) {
    writer_.emplace(secret{"key"}, with_payloads).introduce(catalog);
    begin_take();
  }

  [[nodiscard]] std::string finish() {
    if (!writer_)
      return {};
    writer_->finish();
    return writer_->take_text();
  }

private:
  template <class... Messages>
  static bool is_one_of(const std::any& message) {
    return ((message.type() == typeid(Messages)) || ...);
  }

  /// These are the handlers that work on what peers send. The others only store a value.
  void on_begin(step& next) override {
    if (injects_ &&
        is_one_of<from_client, start_call, from_server, call_answered, call_failed, wake_up,
                  need_view, need_child, open_session, control_request>(next.message) &&
        chance_.one_in(100)) {
      next.fault = world::injected;
      next.fault_was_injected = true;
    }
  }

  void on_end(step done) override {
    if (writer_)
      writer_->add(done);
  }

  /// Its own, so that recording changes no other choice.
  dice chance_;
  bool injects_ = false;
  std::optional<trace::writer> writer_;
};

} // namespace fleetgate::simulation
