#include "actors/session/loaded_tools.hpp"

#include "messages/limits.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace fleetgate {

std::vector<const offered_tool*> loaded_tools::in(const catalog_view& view) const {
  std::vector<const offered_tool*> found;
  for (const auto& loaded : tools_)
    if (const auto* const tool = view.find_tool(loaded.name);
        tool != nullptr && !tool->is_always_loaded)
      found.push_back(tool);
  return found;
}

outcome<loaded_tools::change> loaded_tools::load(const tool_selection& chosen, bool once,
                                                 bool may_evict) {
  auto wanted = chosen.tools;
  std::erase_if(wanted, [](const offered_tool* tool) { return tool->is_always_loaded; });
  if (wanted.size() > limits::loaded_tools)
    return load_cap_exceeded(wanted.size(), "name fewer");
  auto next = tools_;
  change made;
  for (const auto* const tool : wanted) {
    if (const auto known = std::ranges::find(next, tool->name, &entry::name); known != next.end()) {
      *known = {tool->name, known->once && once, ++uses_};
    } else {
      next.push_back({tool->name, once, ++uses_});
      made.added.push_back(tool->name);
    }
  }
  if (next.size() > limits::loaded_tools && !may_evict)
    return load_cap_exceeded(next.size(), R"(unload some, or pass "evict": true)");
  while (next.size() > limits::loaded_tools) {
    const auto oldest = std::ranges::min_element(next, {}, &entry::last_use);
    made.removed.push_back(oldest->name);
    next.erase(oldest);
  }
  tools_ = std::move(next);
  if (!once)
    servers_.insert(chosen.servers.begin(), chosen.servers.end());
  return made;
}

loaded_tools::change loaded_tools::unload(const tool_selection& chosen) {
  change made;
  for (const auto* const tool : chosen.tools)
    if (std::erase_if(tools_, [&](const entry& loaded) { return loaded.name == tool->name; }) > 0)
      made.removed.push_back(tool->name);
  for (const auto& server : chosen.servers)
    servers_.erase(server);
  return made;
}

loaded_tools::change loaded_tools::unload_all() {
  change made;
  for (auto& loaded : std::exchange(tools_, {}))
    made.removed.push_back(std::move(loaded.name));
  servers_.clear();
  return made;
}

bool loaded_tools::on_called(std::string_view name) {
  const auto called = std::ranges::find(tools_, name, &entry::name);
  if (called == tools_.end())
    return false;
  called->last_use = ++uses_;
  if (!called->once)
    return false;
  tools_.erase(called);
  return true;
}

void loaded_tools::follow(const catalog_view& before, const catalog_view& after) {
  std::erase_if(tools_,
                [&](const entry& loaded) { return after.find_tool(loaded.name) == nullptr; });
  std::erase_if(servers_, [&](const std::string& id) { return !after.servers.contains(id); });
  const auto can_be_loaded = [](const offered_tool* tool) {
    return tool != nullptr && !tool->is_always_loaded;
  };
  for (const auto& id : servers_)
    for (const auto& tool : after.tools_of(id))
      if (tools_.size() < limits::loaded_tools && can_be_loaded(&tool) &&
          !can_be_loaded(before.find_tool(tool.name)) &&
          std::ranges::count(tools_, tool.name, &entry::name) == 0)
        tools_.push_back({tool.name, false, ++uses_});
}

failure load_cap_exceeded(std::size_t wanted, std::string_view advice) {
  return {failure_code::load_cap_exceeded,
          fmt::format("That would load {} tools, and the limit is {}, so none was loaded; {}. "
                      "call_tool needs no loading",
                      wanted, limits::loaded_tools, advice)};
}

} // namespace fleetgate
