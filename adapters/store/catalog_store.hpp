#pragma once

#include "adapters/store/credential_store.hpp"
#include "adapters/store/record_authority.hpp"
#include "adapters/store/secret_box.hpp"
#include "messages/catalog.hpp"

#include <functional>

namespace fleetgate {

/// The catalog's verifying reader and its writer. Every call may block.
class catalog_store {
public:
  /// Refuses a store of another format, or one that `box` has not sealed, and leaves it as it is.
  static outcome<catalog_store> open(std::shared_ptr<record_authority> authority, secret_box box);
  static outcome<catalog_store> open(record_store records, secret_box box) {
    return open(std::make_shared<local_authority>(std::move(records)), std::move(box));
  }

  /// Joins registrations, components and content, and checks all against the generation's digest.
  /// Damage that a probe can repair is in `snapshot::damaged`; any other is a failure.
  [[nodiscard]] outcome<snapshot_ptr> read() const { return read_since({}, {}); }

  /// The same, but it shares with `before` all whose records are not among the `changed`.
  [[nodiscard]] outcome<snapshot_ptr> read_since(const snapshot& before,
                                                 const key_set& changed) const;

  /// Writes what differs from `stored`, or all if that is null. Then reads it back, and gives the
  /// stamp of what it finds.
  [[nodiscard]] outcome<generation_stamp> write(const snapshot& candidate,
                                                const snapshot* stored) const;

  [[nodiscard]] std::optional<failure> check_files() const { return records_.check_files(); }
  [[nodiscard]] credential_store credentials() const { return {records_, box_}; }
  [[nodiscard]] record_authority& authority() const { return *authority_; }
  [[nodiscard]] const secret_box& box() const { return box_; }

private:
  /// Gives a listing that need not be read and verified, if there is one. It gets the digests that
  /// the generation's record has for it.
  using listing_source =
      std::function<listing_ptr(const listing_key&, const by_family<std::string>&)>;

  catalog_store(std::shared_ptr<record_authority> authority, secret_box box)
    : authority_(std::move(authority)), records_(authority_->copy()), box_(std::move(box)) {}

  [[nodiscard]] outcome<snapshot> read_snapshot(const snapshot& before, const key_set& changed,
                                                const listing_source& known) const;
  [[nodiscard]] std::optional<failure> read_tables(const snapshot& before, const key_set& changed,
                                                   snapshot& catalog) const;
  [[nodiscard]] listing_ptr read_listing(const listing_key& key) const;

  std::shared_ptr<record_authority> authority_;
  record_store records_;
  secret_box box_;
};

} // namespace fleetgate
