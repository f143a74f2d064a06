#pragma once

#include "messages/journal.hpp"
#include "runtime/trace/aliases.hpp"

#include <boost/json/object.hpp>

#include <map>
#include <memory>

namespace fleetgate::trace {

/// A trace's shared values, by their numbers.
using shared_table = std::map<std::uint64_t, boost::json::value>;

/// The real actors of a replay, in virtual time. Each gets just the messages that the trace says it
/// got, and what it sends goes nowhere. Every call throws if a line is not what the format says.
class stage {
public:
  stage(const shared_table& shared, const aliases& names);
  ~stage();

  /// Makes the actor of a line with `actor`, `kind` and `state`, in place of any earlier one.
  void revive(const boost::json::object& line);

  /// "child-7", for an actor that has been revived.
  [[nodiscard]] std::string name_of_actor(std::uint64_t id) const;

  /// Gives a step's message to its actor.
  step perform(const boost::json::object& line);

private:
  class engine;
  std::unique_ptr<engine> engine_;
};

} // namespace fleetgate::trace
