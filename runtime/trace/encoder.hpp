#pragma once

#include "messages/journal.hpp"
#include "runtime/trace/aliases.hpp"

#include <boost/json/object.hpp>

#include <memory>
#include <vector>

namespace fleetgate {
struct snapshot;
} // namespace fleetgate

namespace fleetgate::trace {

inline constexpr int format_version = 1;

/// Turns steps into JSON, with secrets and payloads taken out.
///
/// A value that actors share by pointer, such as a snapshot, is written once. Wherever it stands
/// there is `{"shared": N}`, and a replay shares it the same way.
class encoder {
public:
  encoder(aliases names, bool keeps_payloads);
  ~encoder();

  aliases& names();
  [[nodiscard]] bool has_changed_definitions() const;

  /// Makes the catalog the first shared value, and its secrets known.
  void introduce(const std::shared_ptr<const snapshot>& catalog);

  /// `actor`, `kind` and `state`.
  boost::json::object actor(std::uint64_t id, const std::any& state);

  /// An object whose one member is named after the message.
  boost::json::object message(const std::any& held);

  /// Those of `sent`, `spawned`, `wake_by` and `fault` that the step has.
  boost::json::object effects(const step& taken);

  /// The shared values that are new since the last call, each with `shared` and `value`.
  std::vector<boost::json::object> take_shared();

private:
  class engine;
  std::unique_ptr<engine> engine_;
};

} // namespace fleetgate::trace
