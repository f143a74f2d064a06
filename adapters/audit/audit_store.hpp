#pragma once

#include "adapters/audit/audit_batch.hpp"
#include "adapters/store/record_store.hpp"
#include "messages/control_messages.hpp"

#include <chrono>

namespace fleetgate {

struct audit_retention {
  std::chrono::days age{};
  std::uint64_t bytes = 0;
};

/// The audit log on disk, as docs/audit.md gives it. Every call may block. One thread may append
/// while others search.
class audit_store {
public:
  static outcome<audit_store> open(const std::filesystem::path& directory, audit_retention keep);

  /// Whether the last node to write here ended without saying so.
  [[nodiscard]] bool was_cut_off() const { return was_cut_off_; }

  /// Also drops what is past retention. `lost` entries could not be written since the last success.
  std::optional<failure> append(const audit_batch& entries, std::uint64_t lost, bool is_last);

  [[nodiscard]] outcome<audit_report> search(const audit_query& query) const;

private:
  struct totals {
    std::uint64_t last_id = 0;
    std::uint64_t bytes = 0;
    std::uint64_t lost = 0;
  };

  audit_store(record_store records, audit_retention keep)
    : records_(std::move(records)), keep_(keep) {}

  [[nodiscard]] outcome<totals> read_totals() const;

  record_store records_;
  audit_retention keep_;
  bool was_cut_off_ = false;
  /// No batch is left before this key. Starting here skips what deletions have left behind.
  std::string oldest_key_;
};

} // namespace fleetgate
