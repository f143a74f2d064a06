#pragma once

#include "adapters/store/credentials.hpp"
#include "adapters/store/record_store.hpp"
#include "adapters/store/secret_box.hpp"
#include "messages/catalog.hpp"

#include <map>

namespace fleetgate {

/// By server and principal.
using credential_table = std::map<listing_key, credentials>;

secret encode_credentials(const credentials& held);
credentials decode_credentials(const secret& opened);

/// The key of a login's record.
std::string credentials_key(const listing_key& login);
listing_key login_of(std::string_view key);

/// Nothing for empty ones.
std::optional<std::string> seal_credentials(const credentials& held, std::string_view key,
                                            const secret_box& box);

/// A damaged record costs its user a login, and counts as empty.
credentials open_credentials(std::string_view sealed, std::string_view key, const secret_box& box);

/// Users' credentials, each sealed whole. They share the catalog's store but not its generations,
/// as a token changes every hour and no list with it. Every call may block.
class credential_store {
public:
  credential_store(record_store records, secret_box box)
    : records_(std::move(records)), box_(std::move(box)) {}

  [[nodiscard]] outcome<credential_table> read() const;

  /// Those that are empty are deleted. All is on disk when it returns.
  [[nodiscard]] std::optional<failure> write(const credential_table& changes) const;

private:
  record_store records_;
  secret_box box_;
};

} // namespace fleetgate
