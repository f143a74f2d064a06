#pragma once

#include "adapters/system/wall_clock.hpp"
#include "messages/audit_entry.hpp"

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace fleetgate {

/// Records that are written together. Most are calls that differ only in their times, so what they
/// share is kept once, as a *form*. docs/audit.md has the encoding.
class audit_batch {
public:
  [[nodiscard]] std::size_t size() const { return rows_.size(); }

  void add(audit_entry&& entry, wall_time time);

  /// Before all others, and no later than they.
  void add_first(audit_entry entry);

  [[nodiscard]] std::string encode() const;

private:
  struct row {
    std::size_t form = 0;
    wall_time time;
    std::int64_t microseconds = 0;
  };

  struct form_hash {
    std::size_t operator()(const audit_entry& entry) const;
  };

  /// From an entry without its duration to its number.
  std::unordered_map<audit_entry, std::size_t, form_hash> forms_;
  std::vector<row> rows_;
};

/// The time of an encoded batch's last record.
wall_time newest_time_in(std::string_view batch);

/// Finds what a query asks for in encoded batches.
class batch_reader {
public:
  batch_reader(const audit_query& query, wall_time oldest_kept);

  [[nodiscard]] wall_time since() const { return since_; }

  /// Gives `take` the id and the JSON of each record that matches, for as long as it returns true:
  /// oldest first if the query has `after`, and otherwise newest first.
  void read(std::string_view batch, std::uint64_t last_id,
            const std::function<bool(std::uint64_t id, std::string record)>& take) const;

private:
  [[nodiscard]] bool matches(std::string_view form) const;

  /// The members that a form must have, as they are written.
  std::vector<std::string> members_;
  std::string target_;
  std::optional<std::uint64_t> after_;
  wall_time since_;
};

} // namespace fleetgate
