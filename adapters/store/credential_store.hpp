#pragma once

#include "adapters/store/credentials.hpp"
#include "adapters/store/record_store.hpp"
#include "adapters/store/secret_box.hpp"
#include "messages/catalog.hpp"

#include <map>

namespace fleetgate {

/// By server and principal.
using credential_table = std::map<listing_key, credentials>;

/// Users' credentials, each sealed whole. They share the catalog's store but not its generations,
/// as a token changes every hour and no list with it. Every call may block.
class credential_store {
public:
  credential_store(record_store records, secret_box box)
    : records_(std::move(records)), box_(std::move(box)) {}

  /// A damaged record costs its user a login, and is left out.
  [[nodiscard]] outcome<credential_table> read() const;

  /// Those that are empty are deleted. All is on disk when it returns.
  [[nodiscard]] std::optional<failure> write(const credential_table& changes) const;

private:
  record_store records_;
  secret_box box_;
};

} // namespace fleetgate
