#pragma once

#include "runtime/trace/stage.hpp"

#include <optional>
#include <set>
#include <string>

namespace fleetgate::trace {

struct difference {
  /// A JSON pointer into the step.
  std::string at;
  std::string recorded;
  std::string replayed;
};

/// Compares what a step did when it was recorded with what it does in a replay.
class comparison {
public:
  comparison(const shared_table& recorded, const shared_table& replayed, aliases& names)
    : recorded_(recorded), replayed_(replayed), names_(names) {}

  std::optional<difference> between(const boost::json::value& recorded,
                                    const boost::json::value& replayed,
                                    std::string_view member = {});

private:
  std::optional<difference> between(const boost::json::object& recorded,
                                    const boost::json::object& replayed);
  bool fits(std::string_view recorded, std::string_view replayed, bool quotes_payloads);

  const shared_table& recorded_;
  const shared_table& replayed_;
  aliases& names_;
  /// The pairs of shared values that have been compared.
  std::set<std::pair<std::uint64_t, std::uint64_t>> compared_;
};

} // namespace fleetgate::trace
