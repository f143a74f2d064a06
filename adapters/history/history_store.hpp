#pragma once

#include "adapters/store/record_store.hpp"
#include "messages/graph_messages.hpp"

#include <deque>
#include <map>
#include <span>

namespace fleetgate {

struct history_retention {
  milliseconds age;
  std::uint64_t bytes = 0;
};

/// The versions of all regions, in a RocksDB of their own. A small change is kept as a patch to the
/// last whole version, until the patches have come to its size. Every call may block.
class history_store {
public:
  static outcome<history_store> open(const std::filesystem::path& directory,
                                     history_retention keeps);

  /// Also drops the versions that are no longer needed for any time within the retention.
  [[nodiscard]] std::optional<failure> add(std::span<const region_changed> changes, wall_ms time);

  /// `not-found` for a time before the history begins.
  [[nodiscard]] outcome<std::vector<region_state>> regions_at(wall_ms time);

  /// Lets go of what `regions_at` keeps for the next page of the same query.
  void forget_reads() { decoded_.clear(); }

  [[nodiscard]] wall_ms start() const { return start_; }

private:
  struct version {
    std::string name;
    wall_ms begins = 0;
    wall_ms ends = std::numeric_limits<wall_ms>::max();
    /// With its patches.
    std::uint64_t bytes = 0;
    /// Only while it can get patches, and so only in this run of the node.
    region_ptr content;
    std::uint64_t room = 0;

    [[nodiscard]] std::string key(std::string_view prefix) const;
    /// Is followed by a patch's time.
    [[nodiscard]] std::string patch_key() const;
    void note_in(record_batch& batch) const;
  };

  history_store(record_store records, history_retention keeps)
    : records_(std::move(records)), keeps_(keeps) {}

  [[nodiscard]] std::optional<failure> read_index();
  void append(const region_changed& change, record_batch& batch);
  bool add_patch(const region_state& next, record_batch& batch);
  region_state read(const version& kept, wall_ms time);
  void prune(wall_ms time, record_batch& batch);

  record_store records_;
  history_retention keeps_;
  /// By name.
  std::map<std::string, version> current_;
  /// In the order in which they ended.
  std::deque<version> ended_;
  std::uint64_t ended_bytes_ = 0;
  /// By the key of a version or patch.
  std::map<std::string, region_state> decoded_;
  /// The earliest time that it can answer for, or 0 if it has nothing.
  wall_ms start_ = 0;
  /// Versions keep their order even if the clock is set back.
  wall_ms last_time_ = 0;
};

} // namespace fleetgate
