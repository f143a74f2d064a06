#include "adapters/search/finder.hpp"

#include "adapters/search/query.hpp"
#include "messages/actor.hpp"
#include "messages/login_messages.hpp"
#include "messages/search_messages.hpp"

#include <boost/algorithm/string/trim.hpp>

#include <list>

namespace fleetgate {
namespace {

class finder : public actor<finder, finder_handle> {
public:
  explicit finder(birth origin) : actor(origin) {}

  /// Reads what is new now, so that the first search need not.
  void on(const catalog_changed& changed) {
    const auto& catalog = *changed.catalog;
    decltype(texts_) current;
    for (const auto& [key, listed] : catalog.listings) {
      const source from{catalog.servers.at(key.server), listed};
      texts_of(from);
      current.insert(texts_.extract(from));
    }
    texts_ = std::move(current);
    indexes_.remove_if([](const indexed_view& known) { return known.view.expired(); });
  }

  void on(const search_tools& order) {
    const auto& index = index_of(order.view);
    auto best = index.rank(search::read_query(order.query, index, words_), order.limit);
    const auto* const named = order.view->find_tool(boost::trim_copy(order.query));
    const bool is_named = named != nullptr && !named->is_for_apps_alone;
    if (is_named) {
      const auto position = static_cast<std::size_t>(named - order.view->tools.data());
      std::erase(best, position);
      best.insert(best.begin(), position);
      best.resize(std::min(best.size(), order.limit));
    }
    tell(order.session,
         tools_found{order.exchange, order.view, std::move(best), order.unavailable, is_named});
  }

  static void turn_down(const search_tools& order, const failure& problem) {
    tell(order.session, tools_found{.exchange = order.exchange, .problem = problem});
  }

  void recover(const failure& /*problem*/) {
    texts_.clear();
    indexes_.clear();
  }

private:
  using source = std::pair<registration_ptr, listing_ptr>;

  struct indexed_view {
    std::weak_ptr<const catalog_view> view;
    search::tool_index index;
  };

  const std::vector<search::tool_text>& texts_of(const source& from) {
    const auto [entry, is_new] = texts_.try_emplace(from);
    if (is_new)
      entry->second = search::read_tools(*from.first, *from.second, words_);
    return entry->second;
  }

  const search::tool_index& index_of(const catalog_view_ptr& view) {
    const auto known =
        std::ranges::find(indexes_, view, [](const indexed_view& one) { return one.view.lock(); });
    if (known != indexes_.end()) {
      indexes_.splice(indexes_.begin(), indexes_, known);
      return known->index;
    }
    const search::tool_text unsearched;
    std::vector<const search::tool_text*> tools;
    const std::vector<search::tool_text>* of_server = nullptr;
    for (std::string_view server; const auto& tool : view->tools) {
      if (of_server == nullptr || server != tool.server) {
        const auto& way = view->servers.at(tool.server);
        of_server = &texts_of({way.server, way.listed});
        server = tool.server;
      }
      tools.push_back(tool.is_for_apps_alone ? &unsearched : &of_server->at(tool.place));
    }
    if (indexes_.size() == limits::indexed_views)
      indexes_.pop_back();
    return indexes_.emplace_front(indexed_view{view, search::tool_index{tools}}).index;
  }

  search::lexicon words_;
  /// Generations and views share the listings that did not change, and so their texts.
  std::map<source, std::vector<search::tool_text>> texts_;
  /// The last used first.
  std::list<indexed_view> indexes_;
};

} // namespace

finder_handle spawn_finder(loop& home) {
  return spawn<finder>(home);
}

} // namespace fleetgate
