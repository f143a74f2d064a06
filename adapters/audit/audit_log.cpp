#include "adapters/audit/audit_log.hpp"

#include "adapters/audit/flood_guard.hpp"
#include "messages/actor.hpp"
#include "messages/text.hpp"

#include <spdlog/spdlog.h>

namespace fleetgate {
namespace {

using std::chrono::system_clock;

class audit_log
  : public actor<audit_log, accepts<audit_entry, confirm_change, read_audit, node_stopped>> {
public:
  audit_log(birth origin, io_context& io, std::filesystem::path directory, audit_retention keep,
            host_handle host, instruments& measured)
    : actor(origin), io_(io), directory_(std::move(directory)), keep_(keep), host_(std::move(host)),
      measured_(measured) {}

  void on(audit_entry&& entry) {
    measured_.observe(entry, now());
    if (!floods_.admits(entry, now()))
      return;
    const bool is_urgent = entry.kind == audit_kind::change;
    if (gathered_.entries.size() < limits::unwritten_audit_entries || is_urgent)
      add(std::move(entry));
    else
      ++gathered_.lost;
    write_within(is_urgent ? milliseconds{} : limits::audit_pause);
  }

  void on(confirm_change change) {
    if (change.entries.empty())
      return tell(change.to, std::move(change.reply));
    for (auto& entry : std::exchange(change.entries, {}))
      if (floods_.admits(entry, now()))
        add(std::move(entry));
    gathered_.confirmations.push_back(std::move(change));
    write_within({});
  }

  /// A reader sees all that came before its question.
  void on(read_audit order) {
    gathered_.readers.push_back(std::move(order));
    write_within({});
  }

  void on(node_stopped /*notice*/) {
    // The sessions are closing, and their last entries are on their way.
    constexpr milliseconds last_entries_wait{10};
    count_floods();
    gathered_.is_last = true;
    write_within(last_entries_wait);
  }

  void on(wake_up /*notice*/) {
    if (floods_.due() <= now())
      count_floods();
    wake_by(floods_.due());
    if (is_writing_)
      return;
    if (now() < due_)
      return wake_by(due_);
    due_ = never;
    is_writing_ = true;
    writing_ = std::exchange(gathered_, {});
    offload(io_, [this] { write(); }, [this, alive = self()] { on_written(); });
  }

private:
  struct batch {
    audit_batch entries;
    std::uint64_t lost = 0;
    std::vector<confirm_change> confirmations;
    std::vector<read_audit> readers;
    bool is_last = false;
    std::optional<failure> problem;
  };

  void add(audit_entry&& entry) {
    // One reading of the wall clock serves a whole batch.
    if (gathered_.entries.size() == 0)
      clock_offset_ = system_clock::now().time_since_epoch() - now().time_since_epoch();
    if (entry.target.size() > limits::audit_target_bytes)
      entry.target = shortened(entry.target, limits::audit_target_bytes);
    const auto time = std::chrono::floor<milliseconds>(now().time_since_epoch() + clock_offset_);
    gathered_.entries.add(std::move(entry), wall_time{time});
  }

  void count_floods() {
    for (auto& count : floods_.close()) {
      add(std::move(count));
      write_within({});
    }
  }

  void write_within(milliseconds pause) {
    due_ = std::min(due_, now() + pause);
    wake_by(due_);
  }

  /// Runs off the loop.
  void write() {
    auto entries = std::exchange(writing_.entries, {});
    const auto count = entries.size();
    const auto note_loss = [&](std::string detail) {
      entries.add_first({.kind = audit_kind::loss, .action = "lost", .detail = std::move(detail)});
    };
    if (writing_.lost > 0)
      note_loss(fmt::format("{} records could not be written", writing_.lost));
    if (!store_ && !open())
      return note_failure(count);
    if (std::exchange(must_note_cut_, false))
      note_loss("the node was killed, and its last half second of calls may be missing");
    if (entries.size() > 0 || writing_.is_last)
      writing_.problem = store_->append(entries, writing_.lost, writing_.is_last);
    if (writing_.problem)
      return note_failure(count);
    writing_.lost = 0;
  }

  bool open() {
    auto opened = audit_store::open(directory_, keep_);
    if (!opened) {
      writing_.problem = opened.error();
      return false;
    }
    store_ = std::make_shared<audit_store>(std::move(*opened));
    must_note_cut_ = store_->was_cut_off();
    return true;
  }

  void note_failure(std::size_t count) { writing_.lost += count; }

  void on_written() {
    auto done = std::exchange(writing_, {});
    is_writing_ = false;
    gathered_.lost += done.lost;
    if (done.problem && done.problem != last_problem_)
      spdlog::error("audit records are being lost: {}", printable(done.problem->message));
    last_problem_ = done.problem;
    // The change has been made, whether or not it could be recorded.
    for (auto& change : done.confirmations)
      tell(change.to, std::move(change.reply));
    for (auto& reader : done.readers)
      search(std::move(reader), done.problem);
    if (done.is_last)
      tell(host_, node_stopped{});
    wake_by(due_);
  }

  void search(read_audit order, const std::optional<failure>& problem) {
    if (!store_)
      return tell(order.from, control_reply{problem.value()});
    const auto found = std::make_shared<outcome<audit_report>>();
    offload(
        io_, [found, store = store_, query = order.query] { *found = store->search(query); },
        [found, from = std::move(order.from), lost = gathered_.lost] {
          if (*found)
            (*found)->lost += lost;
          tell(from, *found ? control_reply{std::move(**found)} : control_reply{found->error()});
        });
  }

  io_context& io_;
  std::filesystem::path directory_;
  audit_retention keep_;
  host_handle host_;
  instruments& measured_;

  batch gathered_;
  time_point due_ = never;
  std::chrono::nanoseconds clock_offset_{};
  flood_guard floods_;
  std::optional<failure> last_problem_;

  bool is_writing_ = false;
  // While that is set, the writing thread has these to itself.
  batch writing_;
  std::shared_ptr<audit_store> store_;
  bool must_note_cut_ = false;
};

} // namespace

audit_handles spawn_audit_log(loop& home, io_context& io, std::filesystem::path directory,
                              audit_retention keep, host_handle host, instruments& measured) {
  const auto made =
      spawn<audit_log>(home, io, std::move(directory), keep, std::move(host), measured);
  return {made, made};
}

} // namespace fleetgate
