#pragma once

#include "adapters/http/fetch.hpp"
#include "adapters/telemetry/otlp_settings.hpp"
#include "messages/audit_entry.hpp"

#include <chrono>
#include <deque>

namespace fleetgate {

/// The request that carries spans to this collector, but for its body.
outcome<http::fetch_order> order_for_collector(const otlp_settings& settings);

/// Sends spans over OTLP/HTTP, one batch at a time. It lives as long as its loop.
class span_exporter {
public:
  span_exporter(io_context& io, http::fetch_order collector)
    : connections_(std::make_shared<http::client>(io)), collector_(std::move(collector)) {}

  /// A call that has just ended.
  void add(const audit_entry& call);

  /// Sends what it has without a pause. Returns whether that is still under way.
  bool flush();

  [[nodiscard]] std::uint64_t dropped() const { return dropped_; }

private:
  struct ended_span {
    audit_entry call;
    std::chrono::system_clock::time_point end;
  };

  static std::string encode(const std::vector<ended_span>& spans);
  void send_after(milliseconds pause);
  void send();
  void post();
  void on_answer(const outcome<http::fetched>& answer);

  std::shared_ptr<http::client> connections_;
  http::fetch_order collector_;
  std::deque<ended_span> waiting_;
  /// How many are in the body of `collector_`, which is kept until they are taken or refused.
  std::size_t in_body_ = 0;
  bool is_planned_ = false;
  bool is_sending_ = false;
  /// In a row.
  int failures_ = 0;
  std::uint64_t dropped_ = 0;
};

} // namespace fleetgate
