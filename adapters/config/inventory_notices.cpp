#include "adapters/config/document.hpp"
#include "adapters/config/inventory_form.hpp"
#include "messages/text.hpp"

#include <boost/algorithm/string/predicate.hpp>
#include <fmt/format.h>

#include <ranges>
#include <set>

namespace fleetgate {

std::vector<std::string> inventory_notices(const boost::json::value& file,
                                           const inventory_ptr& declared,
                                           const std::vector<server_entry>& servers) {
  constexpr std::size_t beginning = 5;
  constexpr std::ptrdiff_t most_named = 10;
  std::vector<std::string> notices;
  for (const auto& member : config::object_at(file, {})) {
    const std::string_view key = member.key();
    if (key == "binds")
      notices.emplace_back(R"("binds" is ignored here; it belongs in a server's entry)");
    for (const std::string_view known : {"services", "devices", "widgets"})
      if (key != known && key.size() <= known.size() + 1 &&
          boost::istarts_with(key, known.substr(0, beginning)))
        notices.push_back(
            fmt::format(R"("{}" is ignored; did you mean "{}"?)", printable(key), known));
  }

  std::set<std::string> undeclared;
  const auto use = [&](const std::string& id) {
    if (!declared || !declared->contains(id))
      undeclared.insert(id);
  };
  for (const auto& server : servers)
    for (const auto& name : server.settings.binds)
      use(node_id(node_type::service, name));
  if (declared)
    for (const auto& [id, entry] : *declared)
      for (const auto& need : entry.depends_on)
        use(need.on);
  if (!undeclared.empty())
    notices.push_back(fmt::format(
        "the file does not declare {}{}; unless another source has them, check their spelling",
        fmt::join(std::vector(undeclared.begin(),
                              std::ranges::next(undeclared.begin(), most_named, undeclared.end())),
                  ", "),
        std::ssize(undeclared) > most_named ? " and others" : ""));
  return notices;
}

} // namespace fleetgate
