#pragma once

#include "adapters/store/credential_store.hpp"
#include "adapters/store/record_store.hpp"
#include "adapters/store/secret_box.hpp"
#include "messages/catalog.hpp"
#include "messages/interfaces.hpp"
#include "messages/loop.hpp"

#include <functional>

namespace fleetgate {

/// The catalog's only authority: its verifying reader and its writer. Every call may block.
class catalog_store {
public:
  /// Refuses a store of another format, or one that `box` has not sealed, and leaves it as it is.
  static outcome<catalog_store> open(record_store records, secret_box box);

  /// Joins registrations, components and content, and checks all against the generation's digest.
  /// Damage that a probe can repair is in `snapshot::damaged`; any other is a failure.
  [[nodiscard]] outcome<snapshot_ptr> read() const;

  /// Writes what differs from `stored`, or all if that is null. Then reads it back, and gives the
  /// stamp of what it finds.
  [[nodiscard]] outcome<generation_stamp> write(const snapshot& candidate,
                                                const snapshot* stored) const;

  [[nodiscard]] std::optional<failure> check_files() const { return records_.check_files(); }
  [[nodiscard]] credential_store credentials() const { return {records_, box_}; }

private:
  using registration_table = decltype(snapshot::servers);
  /// Chooses the listings to verify. The others are taken from the generation's record.
  using listing_filter = std::function<bool(const listing_key&)>;

  catalog_store(record_store records, secret_box box)
    : records_(std::move(records)), box_(std::move(box)) {}

  [[nodiscard]] outcome<snapshot> read_snapshot(const registration_table& known,
                                                const listing_filter& verifies) const;
  [[nodiscard]] std::optional<failure> read_tables(const registration_table& known,
                                                   snapshot& catalog) const;
  [[nodiscard]] listing_ptr read_listing(const listing_key& key) const;

  record_store records_;
  secret_box box_;
};

/// The writer, on a loop that may block.
store_handle spawn_store(loop& home, catalog_store store);

} // namespace fleetgate
