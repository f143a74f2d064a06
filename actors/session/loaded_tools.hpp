#pragma once

#include "messages/catalog_view.hpp"

#include <boost/describe.hpp>

#include <set>
#include <string>
#include <vector>

namespace fleetgate {

/// The tools that a call of `load_tools` or `unload_tools` names.
struct tool_selection {
  /// Each once.
  std::vector<const offered_tool*> tools;
  /// The ids of the servers that it names whole.
  std::set<std::string> servers;
  /// The names that lead nowhere.
  std::vector<std::pair<std::string, failure>> failed;
};

/// What one session has added to its list. It holds names alone, and grants nothing: the view
/// decides what a name leads to.
class loaded_tools {
public:
  struct change {
    std::vector<std::string> added;
    std::vector<std::string> removed;
  };

  [[nodiscard]] bool empty() const { return tools_.empty(); }
  [[nodiscard]] std::size_t size() const { return tools_.size(); }

  /// In the order in which they were loaded.
  [[nodiscard]] std::vector<const offered_tool*> in(const catalog_view& view) const;

  /// Loads all or none.
  outcome<change> load(const tool_selection& chosen, bool once, bool may_evict);
  change unload(const tool_selection& chosen);
  change unload_all();

  /// Returns whether that has unloaded it.
  bool on_called(std::string_view name);

  /// Drops what is gone, and adds the new tools of servers that were loaded whole, as far as they
  /// fit.
  void follow(const catalog_view& before, const catalog_view& after);

private:
  struct entry {
    std::string name;
    bool once = false;
    std::uint64_t last_use = 0;

    BOOST_DESCRIBE_CLASS(entry, (), (name, once, last_use), (), ())
  };

  std::vector<entry> tools_;
  std::set<std::string> servers_;
  std::uint64_t uses_ = 0;

  BOOST_DESCRIBE_CLASS(loaded_tools, (), (), (), (tools_, servers_, uses_))
};

failure load_cap_exceeded(std::size_t wanted, std::string_view advice);

} // namespace fleetgate
