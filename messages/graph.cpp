#include "messages/graph.hpp"

#include "messages/text.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <chrono>

namespace fleetgate {

void region::turn_stale(wall_ms seen) {
  for (auto& node : nodes)
    node.basis.stale_from = node.basis.stale_from.value_or(seen);
  for (auto& edge : edges)
    edge.basis.stale_from = edge.basis.stale_from.value_or(seen);
}

std::string node_id(node_type type, std::string_view name) {
  return fmt::format("{}:{}", boost::describe::enum_to_string(type, ""), printable(name));
}

std::optional<node_type> type_of(std::string_view id) {
  const auto colon = id.find(':');
  node_type type{};
  if (colon == std::string_view::npos ||
      !boost::describe::enum_from_string(std::string{id.substr(0, colon)}.c_str(), type))
    return std::nullopt;
  return type;
}

std::string to_timestamp(wall_ms time) {
  namespace chrono = std::chrono;
  const chrono::sys_time<chrono::milliseconds> moment{chrono::milliseconds{time}};
  const auto midnight = chrono::floor<chrono::days>(moment);
  const chrono::year_month_day date{midnight};
  const chrono::hh_mm_ss clock{moment - midnight};
  return fmt::format(FMT_COMPILE("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}.{:03}Z"), int{date.year()},
                     unsigned{date.month()}, unsigned{date.day()}, clock.hours().count(),
                     clock.minutes().count(), clock.seconds().count(), clock.subseconds().count());
}

} // namespace fleetgate
