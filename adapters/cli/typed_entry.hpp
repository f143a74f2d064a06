#pragma once

#include <boost/algorithm/string/trim.hpp>
#include <boost/json.hpp>

#include <optional>
#include <string>
#include <vector>

namespace fleetgate {

/// What `add` takes, before it becomes an entry.
struct typed_entry {
  using words = std::vector<std::string>;

  words launch;
  words variables;
  words headers;
  std::optional<std::string> directory;
  std::optional<std::string> prefix;
  std::optional<std::string> isolation;
  std::optional<double> timeout;
  std::optional<double> idle_stop;

  [[nodiscard]] bool is_url() const {
    return launch.size() == 1 &&
           (launch.front().starts_with("http://") || launch.front().starts_with("https://"));
  }

  [[nodiscard]] boost::json::object to_json() const {
    boost::json::object entry;
    if (is_url())
      entry["url"] = launch.front();
    else
      entry = {{"command", launch.front()},
               {"args", boost::json::array(launch.begin() + 1, launch.end())}};
    add_pairs(entry, "env", variables, '=');
    add_pairs(entry, "headers", headers, ':');
    for (const auto& [key, value] :
         {std::pair{"cwd", directory}, {"prefix", prefix}, {"isolation", isolation}})
      if (value)
        entry[key] = *value;
    if (timeout)
      entry["timeout_s"] = *timeout;
    if (idle_stop)
      entry["idle_stop_s"] = *idle_stop;
    return entry;
  }

  static void add_pairs(boost::json::object& entry, std::string_view key, const words& pairs,
                        char separator) {
    boost::json::object members;
    for (const auto& pair : pairs) {
      const auto split = pair.find(separator);
      const auto value = pair.substr(split + 1);
      members[pair.substr(0, split)] = separator == ':' ? boost::trim_copy(value) : value;
    }
    if (!members.empty())
      entry[key] = std::move(members);
  }
};

} // namespace fleetgate
