#pragma once

#include "adapters/store/catalog_store.hpp"
#include "messages/control_messages.hpp"

namespace fleetgate {

/// The first line of a backup, before its format.
inline constexpr std::string_view backup_title = "Fleetgate backup ";

/// With a request to restore, the key under which the backup was made.
inline constexpr std::string_view backup_key_header = "Fleetgate-Secret-Key";

/// All the store's records, once they have been verified. Secrets stay encrypted.
outcome<secret> backup_of(const catalog_store& store);

/// Verifies it as the store would be at a start.
outcome<restore_catalog> open_backup(const restore_backup& order, const secret_box& own_box);

} // namespace fleetgate
