#pragma once

#include "adapters/store/record_store.hpp"

#include <string>
#include <string_view>

namespace fleetgate {

/// Records as one compressed text, in the form that docs/catalog.md gives.
std::string pack_records(const record_batch& batch);

/// Nothing if it is cut short or garbled.
std::optional<record_batch> unpack_records(std::string_view packed);

} // namespace fleetgate
