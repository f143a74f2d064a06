#include "adapters/system/wall_clock.hpp"

#include "messages/text.hpp"

#include <ctime>

namespace fleetgate {

std::optional<wall_time> from_timestamp(const std::string& text) {
  std::tm parts{};
  const char* const after_seconds = strptime(text.c_str(), "%Y-%m-%dT%H:%M:%S", &parts);
  if (after_seconds == nullptr)
    return std::nullopt;
  const std::string rest{after_seconds};
  const auto zone = std::min(rest.find_first_of("Z+-"), rest.size());
  const auto fraction = to_number<double>("0" + rest.substr(0, zone));
  const auto zone_text = rest.substr(zone);
  const char* const end = strptime(zone_text.c_str(), "%z", &parts);
  if (!fraction || *fraction >= 1 || end == nullptr || *end != '\0')
    return std::nullopt;
  const seconds offset{parts.tm_gmtoff};
  const auto day = parts.tm_mday;
  const seconds since_1970{timegm(&parts)};
  // It would take 30 February for a day in March.
  if (parts.tm_mday != day)
    return std::nullopt;
  return wall_time{since_1970 - offset} +
         std::chrono::round<milliseconds>(std::chrono::duration<double>{*fraction});
}

} // namespace fleetgate
