#pragma once

#include "adapters/store/record_store.hpp"

#include <set>
#include <string>

namespace fleetgate {

using key_set = std::set<std::string, std::less<>>;

/// Where the catalog's records are kept: in this node's RocksDB, or in a cluster's etcd. Every call
/// may block.
class record_authority {
public:
  virtual ~record_authority() = default;

  /// All that this node has written or caught up with.
  [[nodiscard]] virtual const record_store& copy() const = 0;

  /// Whether other nodes write to it too.
  [[nodiscard]] virtual bool is_shared() const = 0;

  /// Brings the copy up to date, and gives the keys that this has changed.
  virtual outcome<key_set> catch_up() = 0;

  /// All or nothing, and durable when it returns. `catalog-generation-stale` if another node has
  /// written since this one caught up.
  virtual std::optional<failure> write(const record_batch& batch) = 0;

  /// With the credentials.
  virtual outcome<record_batch> read_all() = 0;
};

class local_authority final : public record_authority {
public:
  explicit local_authority(record_store records) : records_(std::move(records)) {}

  [[nodiscard]] const record_store& copy() const override { return records_; }
  [[nodiscard]] bool is_shared() const override { return false; }
  outcome<key_set> catch_up() override { return key_set{}; }
  std::optional<failure> write(const record_batch& batch) override { return records_.write(batch); }
  outcome<record_batch> read_all() override { return records_.read_all(); }

private:
  record_store records_;
};

} // namespace fleetgate
