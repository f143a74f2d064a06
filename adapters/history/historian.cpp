#include "adapters/history/historian.hpp"

#include "adapters/system/wall_clock.hpp"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <ranges>

namespace fleetgate {
namespace {

class historian : public actor<historian, history_handle> {
public:
  historian(birth origin, std::filesystem::path directory, history_retention keeps)
    : actor(origin), directory_(std::move(directory)), keeps_(keeps) {}

  void on(start_up /*order*/) {
    store_ = history_store::open(directory_, keeps_);
    if (!store_)
      spdlog::warn("{}", unavailable(store_.error()).message);
  }

  void on(const recall_regions& order) {
    auto latest = regions_at(std::numeric_limits<wall_ms>::max() - 1);
    tell(order.surveyor, latest ? regions_recalled{std::move(*latest)} : regions_recalled{});
  }

  void on(region_changed change) {
    if (!store_)
      return;
    unwritten_entries_ += 1 + (change.current.content ? change.current.content->size() : 0);
    unwritten_.push_back(std::move(change));
    if (unwritten_entries_ > limits::unwritten_graph_entries)
      keep_only_latest();
    // Later, so that a backlog goes into one write.
    wake_by(now() + (write_problem_ ? limits::resync_pause : limits::graph_pause));
  }

  void on(wake_up /*notice*/) {
    write();
    if (store_ && now() >= reads_end_)
      store_->forget_reads();
    wake_by(now() + limits::resync_pause);
  }

  void on(const read_past& order) {
    write();
    past_read answer{order.asked};
    auto& query = answer.asked.query;
    if (query.earlier && store_)
      query.earlier = std::max(*query.earlier, store_->start());
    reads_end_ = now() + limits::resync_pause;
    for (const auto& [time, regions] :
         {std::pair{query.at, &answer.at}, std::pair{query.earlier, &answer.earlier}}) {
      auto read = time ? regions_at(*time) : std::vector<region_state>{};
      if (!read)
        return turn_down(order, read.error());
      *regions = std::move(*read);
    }
    tell(order.graph, std::move(answer));
  }

  static void turn_down(const read_past& order, const failure& problem) {
    order.asked.from.answer(problem);
  }

  static void turn_down(const recall_regions& order, const failure& /*problem*/) {
    tell(order.surveyor, regions_recalled{});
  }

private:
  static failure unavailable(const failure& cause) {
    return {failure_code::store_unavailable,
            fmt::format("The graph's history cannot be used: {}. To begin a new one, stop the node "
                        "and delete graph/ in its data directory",
                        cause.message)};
  }

  [[nodiscard]] outcome<std::vector<region_state>> regions_at(wall_ms time) {
    if (!store_ || write_problem_)
      return unavailable(write_problem_ ? *write_problem_ : store_.error());
    auto regions = store_->regions_at(time);
    if (!regions && regions.error().code != failure_code::not_found)
      return unavailable(regions.error());
    return regions;
  }

  void keep_only_latest() {
    std::set<std::string> later;
    std::vector<region_changed> latest;
    for (auto& change : std::views::reverse(unwritten_))
      if (later.insert(change.current.name).second)
        latest.push_back(std::move(change));
    unwritten_.assign(latest.rbegin(), latest.rend());
    unwritten_entries_ = 0;
  }

  void write() {
    if (!store_)
      return;
    auto problem = store_->add(unwritten_, wall_now().time_since_epoch().count());
    if (problem && !write_problem_)
      spdlog::warn("the graph's history: {}", problem->message);
    write_problem_ = std::move(problem);
    if (!write_problem_) {
      unwritten_.clear();
      unwritten_entries_ = 0;
    }
  }

  std::filesystem::path directory_;
  history_retention keeps_;
  outcome<history_store> store_ = failure{.message = "it has not been opened"};
  std::vector<region_changed> unwritten_;
  /// Of those that came since it last kept only the latest.
  std::size_t unwritten_entries_ = 0;
  std::optional<failure> write_problem_;
  time_point reads_end_;
};

} // namespace

history_handle spawn_historian(loop& home, std::filesystem::path directory,
                               history_retention keeps) {
  return spawn<historian>(home, std::move(directory), keeps);
}

} // namespace fleetgate
