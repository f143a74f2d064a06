#pragma once

#include "adapters/telemetry/call_meter.hpp"
#include "adapters/telemetry/loop_gauge.hpp"
#include "adapters/telemetry/span_exporter.hpp"
#include "adapters/telemetry/trace_context.hpp"

namespace fleetgate {

/// What the node measures of itself. It lives on the served loop.
struct instruments {
  call_meter calls;
  span_starter spans{std::nullopt};
  /// Set if there is a collector.
  std::optional<span_exporter> exporter;
  /// By name.
  std::map<std::string, const loop_gauge*> loops;

  /// Sees each entry on its way to the audit log, which has all that is known of a call.
  void observe(audit_entry& entry, time_point now) {
    if (entry.kind == audit_kind::call)
      calls.add(entry, now);
    if (!entry.span.empty() && exporter)
      exporter->add(entry);
    entry.span.clear();
  }
};

} // namespace fleetgate
