#include "adapters/store/store_writer.hpp"

#include "adapters/store/backup.hpp"
#include "messages/actor.hpp"
#include "messages/catalog_messages.hpp"
#include "messages/cluster_messages.hpp"
#include "messages/control_messages.hpp"

namespace fleetgate {
namespace {

class store_writer : public actor<store_writer, store_writer_handle> {
public:
  store_writer(birth origin, catalog_store store, snapshot_ptr served)
    : actor(origin), store_(std::move(store)), current_(std::move(served)) {}

  void on(const commit& order) {
    auto written = store_.authority().is_shared()
                       ? write_shared(order)
                       : store_.write(*order.candidate, order.stored.get());
    if (!written)
      return turn_down(order, written.error());
    tell(order.supervisor, commit_acknowledged{order.ticket, std::move(*written)});
    // The supervisor may have given up waiting, and no later write would put that right.
    if (store_.authority().is_shared())
      tell(order.supervisor, catalog_arrived{current_});
  }

  void on(const catch_up& order) { tell(order.cluster, caught_up{follow(order.supervisor)}); }

  void on(const read_store& order) {
    if (const auto problem = store_.check_files())
      return turn_down(order, *problem);
    const auto stored = store_.read();
    const auto problem = stored ? damage_of(**stored) : stored.error();
    tell(order.from, problem ? control_reply{*problem} : control_reply{catalog_report{*stored}});
  }

  void on(const write_backup& order) {
    if (const auto problem = store_.authority().is_shared() ? read_news() : std::nullopt)
      return turn_down(order, *problem);
    auto file = backup_of(store_);
    tell(order.from,
         file ? control_reply{backup_report{std::move(*file)}} : control_reply{file.error()});
  }

  void on(const read_backup& order) {
    const auto& [caller, command, from] = order.request;
    if (auto saved = open_backup(std::get<restore_backup>(command), store_.box()))
      tell(order.supervisor, control_request{caller, std::move(*saved), from});
    else
      turn_down(order, saved.error());
  }

  static void turn_down(const commit& order, const failure& problem) {
    tell(order.supervisor, commit_failed{order.ticket, problem});
  }

  static void turn_down(const catch_up& order, const failure& problem) {
    tell(order.cluster, caught_up{problem});
  }

  static void turn_down(const read_backup& order, const failure& problem) {
    tell(order.request.from, control_reply{problem});
  }

  static void turn_down(const auto& order, const failure& problem) {
    tell(order.from, control_reply{problem});
  }

private:
  outcome<generation_stamp> write_shared(const commit& order) {
    if (auto problem = follow(order.supervisor))
      return *problem;
    if (order.stored != current_)
      return failure{failure_code::catalog_generation_stale, "Another node has committed", true};
    if (order.candidate == current_)
      return current_->stamp;
    is_in_doubt_ = true;
    auto written = store_.write(*order.candidate, current_.get());
    if (written)
      current_ = order.candidate;
    is_in_doubt_ = !written && written.error().code != failure_code::catalog_generation_stale;
    return written;
  }

  std::optional<failure> follow(const supervisor_handle& supervisor) {
    auto problem = read_news();
    tell(supervisor, catalog_arrived{current_});
    return problem;
  }

  std::optional<failure> read_news() {
    const auto changed = store_.authority().catch_up();
    if (!changed)
      return changed.error();
    if (changed->empty() && !is_in_doubt_)
      return std::nullopt;
    auto read =
        std::exchange(is_in_doubt_, true) ? store_.read() : store_.read_since(*current_, *changed);
    if (!read)
      return read.error();
    current_ = std::move(*read);
    is_in_doubt_ = false;
    return std::nullopt;
  }

  catalog_store store_;
  /// Of a shared store, what it held when it was last read or written.
  snapshot_ptr current_;
  /// Its copy may differ from that in more than the next `catch_up` says.
  bool is_in_doubt_ = false;
};

} // namespace

store_writer_handle spawn_store(loop& home, catalog_store store, snapshot_ptr served) {
  // Any other would keep its first generation in memory for ever.
  if (!store.authority().is_shared())
    served.reset();
  return spawn<store_writer>(home, std::move(store), std::move(served));
}

} // namespace fleetgate
